#pragma once

#include "support/text.h"

namespace bcresolve {

/// Named byte strings, in order, in the form that protocol.h describes.
class Records {
public:
  /// Nothing unless `bytes` is a whole series, with its end mark and nothing after it.
  static std::optional<Records> parse(StringRef bytes);
  std::string serialise() const;
  /// One record, for a series that is written in parts.
  static std::string frame(StringRef name, StringRef value);

  Records &add(StringRef name, std::string value = {});

  std::vector<std::string> all(StringRef name) const;
  /// Null if there is no such record.
  const std::string *first(StringRef name) const;
  /// Empty if there is no such record.
  StringRef valueOf(StringRef name) const;

private:
  std::vector<std::pair<std::string, std::string>> records_;
};

} // namespace bcresolve
