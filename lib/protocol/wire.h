// Values as bytes, for a child of the same build and for the cache.
//
// A number is its bytes. A string or a container is a 64-bit count and then its items; an optional
// or a pointer is a bool and then its value; a structure is its members, in order.
#pragma once

#include "support/text.h"

#include <cstring>
#include <map>
#include <memory>
#include <system_error>
#include <tuple>

namespace bcresolve {

/// `of` gives references to the members that travel.
template <typename Type> struct Fields;

/// It must name every member, or it does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a list of names cannot have them.
#define BCRESOLVE_FIELDS(Type, ...)                                                                \
  template <> struct Fields<Type> {                                                                \
    template <typename Self> static auto of(Self &self) {                                          \
      auto &[__VA_ARGS__] = self;                                                                  \
      return std::tie(__VA_ARGS__);                                                                \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <typename Type>
inline constexpr bool isPlainBytes =
    std::is_arithmetic_v<Type> || std::has_unique_object_representations_v<Type>;

class Encoder {
public:
  std::string bytes;

  void put(const std::string &text) {
    put(uint64_t{text.size()});
    bytes += text;
  }
  void put(const std::error_code &error) { put(error.value()); }
  template <typename Value> void put(const std::optional<Value> &value) { putIfSet(value); }
  template <typename Value> void put(const std::shared_ptr<const Value> &value) { putIfSet(value); }
  template <typename A, typename B> void put(const std::pair<A, B> &pair) {
    put(pair.first);
    put(pair.second);
  }
  template <typename Value> void put(const Value &value) { putOther(value, 0); }

private:
  template <typename Holder> void putIfSet(const Holder &value) {
    put(static_cast<bool>(value));
    if (value)
      put(*value);
  }
  template <typename Container, typename = typename Container::iterator>
  void putOther(const Container &items, int /*preferred*/) {
    put(uint64_t{items.size()});
    for (const auto &item : items)
      put(item);
  }
  template <typename Value> void putOther(const Value &value, long /*otherwise*/) {
    if constexpr (isPlainBytes<Value>)
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    else
      std::apply([&](const auto &...each) { (put(each), ...); }, Fields<Value>::of(value));
  }
};

class Decoder {
public:
  explicit Decoder(StringRef bytes) : rest_(bytes) {}

  /// Whether the bytes were just those of what has been taken.
  bool isExact() const { return !ranOut_ && rest_.empty(); }

  void take(std::string &text) { text = takeBytes(takeCount()).str(); }
  void take(bool &value) { value = takeBytes(1).find_first_not_of('\0') == 0; }
  void take(std::error_code &error) {
    int number = 0;
    take(number);
    error = {number, std::generic_category()};
  }
  template <typename Value> void take(std::optional<Value> &value) {
    if (takeOne<bool>())
      take(value.emplace());
  }
  template <typename Value> void take(std::shared_ptr<const Value> &value) {
    if (takeOne<bool>())
      value = std::make_shared<const Value>(takeOne<Value>());
  }
  template <typename A, typename B> void take(std::pair<A, B> &pair) {
    take(pair.first);
    take(pair.second);
  }
  template <typename Key, typename Value> void take(std::map<Key, Value> &map) {
    for (auto &entry : takeOne<std::vector<std::pair<Key, Value>>>())
      map.insert(map.end(), std::move(entry));
  }
  template <typename Value> void take(Value &value) { takeOther(value, 0); }

  template <typename Value> Value takeOne() {
    Value value{};
    take(value);
    return value;
  }

private:
  StringRef takeBytes(uint64_t size) {
    ranOut_ |= size > rest_.size();
    return std::exchange(rest_, rest_.substr(size)).take_front(size);
  }
  /// Each item has at least a byte, so a damaged count costs no more than the bytes do.
  uint64_t takeCount() {
    const auto count = takeOne<uint64_t>();
    ranOut_ |= count > rest_.size();
    return ranOut_ ? 0 : count;
  }
  template <typename Container, typename = typename Container::iterator>
  void takeOther(Container &items, int /*preferred*/) {
    for (uint64_t count = takeCount(); count > 0 && !ranOut_; --count)
      items.insert(items.end(), takeOne<typename Container::value_type>());
  }
  template <typename Value> void takeOther(Value &value, long /*otherwise*/) {
    if constexpr (!isPlainBytes<Value>)
      std::apply([&](auto &...each) { (take(each), ...); }, Fields<Value>::of(value));
    else if (const StringRef bytes = takeBytes(sizeof value); !ranOut_)
      std::memcpy(&value, bytes.data(), bytes.size());
  }

  StringRef rest_;
  bool ranOut_ = false;
};

template <typename... Values> std::string encode(const Values &...values) {
  Encoder encoder;
  (encoder.put(values), ...);
  return std::move(encoder.bytes);
}

/// Nothing unless `bytes` is exactly one `Value`.
template <typename Value> std::optional<Value> decode(StringRef bytes) {
  Decoder decoder(bytes);
  auto value = decoder.takeOne<Value>();
  return decoder.isExact() ? std::optional(std::move(value)) : std::nullopt;
}

} // namespace bcresolve
