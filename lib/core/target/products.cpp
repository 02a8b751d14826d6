#include "target/products.h"

#include <llvm/ADT/StringExtras.h>

namespace bcresolve {
namespace {

struct ProductRow {
  llvm::StringLiteral processor;
  llvm::StringLiteral products;
};

// From ROCm's "GPU specifications" and LLVM's "User Guide for AMDGPU Backend".
constexpr ProductRow productRows[] = {
    {"gfx803", "MI6,MI8,R9 Nano,R9 Fury,R9 Fury X,RX 460,RX 470,RX 480,RX 570,RX 580,RX 590"},
    {"gfx900", "MI25,RX Vega 56,RX Vega 64"},
    {"gfx906", "MI50,MI60,Radeon VII"},
    {"gfx908", "MI100"},
    {"gfx90a", "MI210,MI250,MI250X"},
    {"gfx942", "MI300A,MI300X,MI308X,MI325X"},
    {"gfx950", "MI350X,MI355X"},
    {"gfx1010", "RX 5600 XT,RX 5700,RX 5700 XT,PRO W5700"},
    {"gfx1011", "PRO V520"},
    {"gfx1012", "RX 5500,RX 5500 XT,PRO W5500"},
    {"gfx1030", "RX 6800,RX 6800 XT,RX 6900 XT,RX 6950 XT,PRO W6800,PRO V620"},
    {"gfx1031", "RX 6700,RX 6700 XT,RX 6750 XT,RX 6700M,RX 6800M"},
    {"gfx1032", "RX 6600,RX 6600 XT,RX 6650 XT,PRO W6600"},
    {"gfx1034", "RX 6400,RX 6500 XT"},
    {"gfx1035", "Radeon 660M,Radeon 680M"},
    {"gfx1100", "RX 7900 GRE,RX 7900 XT,RX 7900 XTX,PRO W7800,PRO W7900"},
    {"gfx1101", "RX 7700,RX 7700 XT,RX 7800 XT,PRO W7700,PRO V710"},
    {"gfx1102", "RX 7600,RX 7600 XT,RX 7600M,RX 7600M XT,RX 7600S,RX 7700S,PRO W7500,PRO W7600"},
    {"gfx1103", "Radeon 740M,Radeon 760M,Radeon 780M"},
    {"gfx1150", "Radeon 880M,Radeon 890M"},
    {"gfx1151", "Radeon 8040S,Radeon 8050S,Radeon 8060S"},
    {"gfx1152", "Radeon 840M,Radeon 860M"},
    {"gfx1200", "RX 9060,RX 9060 XT"},
    {"gfx1201", "RX 9070,RX 9070 GRE,RX 9070 XT,AI PRO R9700"},
};

/// Only the model's letters and digits, in lower case. People and tools add brands around them.
std::string modelIn(StringRef name) {
  std::string letters;
  for (const char each : name)
    if (llvm::isAlnum(each))
      letters += llvm::toLower(each);
  StringRef model = letters;
  for (const char *brand : {"amd", "instinct", "radeon", "tm", "ai", "pro", "rx"})
    model.consume_front(brand);
  for (const char *kind : {"graphics", "accelerator", "oam", "vf", "dualslot"})
    model.consume_back(kind);
  return model.str();
}

} // namespace

StringRef processorOfProduct(StringRef name) {
  const std::string model = modelIn(name);
  for (const ProductRow &row : productRows)
    for (StringRef product : splitAt(row.products, ','))
      if (modelIn(product) == model)
        return row.processor;
  return "";
}

std::vector<std::string> productsWith(StringRef processor) {
  for (const ProductRow &row : productRows)
    if (row.processor == processor) {
      const std::vector<StringRef> products = splitAt(row.products, ',');
      return {products.begin(), products.end()};
    }
  return {};
}

std::vector<std::string> nearestProducts(StringRef name) {
  constexpr unsigned farthest = 2;
  constexpr size_t most = 3, shortestModel = 3;
  const std::string model = modelIn(name);
  std::vector<std::pair<unsigned, std::string>> near;
  for (const ProductRow &row : productRows)
    for (StringRef product : splitAt(row.products, ',')) {
      const std::string known = modelIn(product);
      const unsigned distance =
          startsWith(known, model) ? 0 : StringRef(model).edit_distance(known);
      if (distance <= farthest && model.size() >= shortestModel + distance)
        near.emplace_back(distance, compose("{0} ({1})", product, row.processor));
    }
  llvm::sort(near);
  std::vector<std::string> nearest;
  for (const auto &[distance, product] : near)
    if (nearest.size() < most && distance == near.front().first)
      nearest.push_back(product);
  return nearest;
}

} // namespace bcresolve
