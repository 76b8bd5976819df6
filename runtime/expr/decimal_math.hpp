#pragma once

#include <optional>

#include "runtime/base/decimal.hpp"

// Exact arithmetic. Each result is rounded once to the scale of `result`, with halves away from
// zero, and is absent if it does not fit.
namespace hw::decimal {

std::optional<Decimal> fit(Decimal number, Digits result);
std::optional<Decimal> add(Decimal left, Decimal right, Digits result);
std::optional<Decimal> multiply(Decimal left, Decimal right, Digits result);
// For these two, `right` is not zero.
std::optional<Decimal> divide(Decimal left, Decimal right, Digits result);
std::optional<Decimal> remainder(Decimal left, Decimal right, Digits result);

enum class Rounding { nearest, towards_zero, down, up };
// To `places` digits after the point, or before it if that is negative.
std::optional<Decimal> round(Decimal number, std::int64_t places, Rounding rounding, Digits result);

}  // namespace hw::decimal
