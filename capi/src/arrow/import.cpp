#include "capi/src/arrow/import.hpp"

#include <charconv>
#include <cmath>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"

namespace hw::capi {
namespace {

// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
    return bits >> 15 == 0 ? size : -size;
  }
};

// A cell of a string view array. One of up to 12 bytes starts at `prefix`.
struct StringView {
  static constexpr std::int32_t kInline = 12;

  std::int32_t size;
  std::int32_t prefix;
  std::int32_t buffer;
  std::int32_t offset;
};

}  // namespace

ArrowCells::ArrowCells(const ArrowArray& array, std::size_t first, std::size_t count,
                       std::string_view name)
    : array_(&array), name_(name) {
  if (array.release == nullptr) refuse("has been released");
  if (array.offset < 0 || array.length < 0 || array.n_buffers < 0) refuse("has a negative count");
  if (std::cmp_less(array.length, first + count)) refuse("has too few rows");
  offset_ = static_cast<std::size_t>(array.offset) + first;
  if (array.n_buffers == 0) return;
  if (array.buffers == nullptr) refuse("lacks a buffer");
  if (array.null_count != 0) validity_ = static_cast<const char*>(array.buffers[0]);
}

const char* ArrowCells::buffer(std::size_t index) const {
  if (index >= buffer_count() || array_->buffers[index] == nullptr) refuse("lacks a buffer");
  return static_cast<const char*>(array_->buffers[index]);
}

void ArrowCells::refuse(std::string_view why) const {
  fail(Code::invalid_argument, "the Arrow array for {} {}", name_, why);
}

ArrowColumn::ArrowColumn(const Field& field, const ArrowSchema& schema, const ArrowCells& cells)
    : field_(&field), cells_(cells), copy_(field.type) {
  if (schema.dictionary != nullptr) cells.refuse("is dictionary-encoded; cast it to its values");
  if (schema.format == nullptr) cells.refuse("has no format");
  const std::string_view format = schema.format;
  read_ = format.starts_with("d:") ? decimal_reader(format) : reader_for(format);
  if (read_ != nullptr) return;
  fail(Code::invalid_argument, "{} is {}, which cannot be read from the Arrow format '{}'",
       field.name, type_name(field.type), repaired_utf8(schema.format));
}

ArrowColumn::Read ArrowColumn::reader_for(std::string_view format) const {
  const auto only = [&](Type type, Read read) { return field_->type == type ? read : nullptr; };
  const struct {
    std::string_view format;
    Read read;
  } readers[] = {
      {"n", &ArrowColumn::read_nulls},
      {"b", only(Type::boolean, &ArrowColumn::read_booleans)},
      {"c", integer_reader<std::int8_t>()},
      {"C", integer_reader<std::uint8_t>()},
      {"s", integer_reader<std::int16_t>()},
      {"S", integer_reader<std::uint16_t>()},
      {"i", integer_reader<std::int32_t>()},
      {"I", integer_reader<std::uint32_t>()},
      {"l", integer_reader<std::int64_t>()},
      {"L", integer_reader<std::uint64_t>()},
      {"e", only(Type::real, &ArrowColumn::read_numbers<Half, double>)},
      {"f", only(Type::real, &ArrowColumn::read_numbers<float, double>)},
      {"g", only(Type::real, &ArrowColumn::read_numbers<double, double>)},
      {"u", only(Type::text, &ArrowColumn::read_strings<std::int32_t>)},
      {"U", only(Type::text, &ArrowColumn::read_strings<std::int64_t>)},
      {"vu", only(Type::text, &ArrowColumn::read_string_views)},
      {"z", only(Type::bytes, &ArrowColumn::read_strings<std::int32_t>)},
      {"Z", only(Type::bytes, &ArrowColumn::read_strings<std::int64_t>)},
      {"vz", only(Type::bytes, &ArrowColumn::read_string_views)},
      {"tss:", only(Type::timestamp, &ArrowColumn::read_times<1>)},
      {"tsm:", only(Type::timestamp, &ArrowColumn::read_times<1'000>)},
      {"tsu:", only(Type::timestamp, &ArrowColumn::read_numbers<Time, Time>)},
      {"tsn:", only(Type::timestamp, &ArrowColumn::read_times<1'000'000'000>)},
  };
  // A time zone may follow the colon, but the cells count from the epoch in UTC whatever it is.
  if (format.starts_with("ts")) format = format.substr(0, 4);
  for (const auto& reader : readers) {
    if (reader.format == format) return reader.read;
  }
  return nullptr;
}

// The format is d:precision,scale, followed by a width unless that is 128 bits.
ArrowColumn::Read ArrowColumn::decimal_reader(std::string_view format) {
  const char* scale = format.begin() + (format.find(',') + 1);
  const auto [end, error] = std::from_chars(scale, format.end(), scale_);
  if (field_->type != Type::decimal || error != std::errc() || scale_ < 0 || scale_ > Digits::kMost)
    return nullptr;
  const std::string_view width(end, format.end());
  if (width == ",32") return &ArrowColumn::read_decimals<std::int32_t>;
  if (width == ",64") return &ArrowColumn::read_decimals<std::int64_t>;
  return width.empty() || width == ",128" ? &ArrowColumn::read_decimals<Int128> : nullptr;
}

template <class From>
ArrowColumn::Read ArrowColumn::integer_reader() const {
  if (field_->type == Type::decimal) return &ArrowColumn::read_decimals<From>;
  if (field_->type == Type::real) return &ArrowColumn::read_numbers<From, double>;
  return field_->type == Type::bigint ? &ArrowColumn::read_numbers<From, std::int64_t> : nullptr;
}

ColumnView ArrowColumn::read(std::size_t first, std::size_t count, Failures& malformed) {
  first_ = first;
  count_ = count;
  malformed_ = &malformed;
  copy_.clear();
  if (count == 0 || read_ == &ArrowColumn::read_nulls) return read_nulls();
  ColumnView view = (this->*read_)();
  if (!cells_.has_nulls()) return view;
  nulls_.resize(count);
  for (std::size_t row = 0; row < count; ++row) nulls_[row] = cells_.is_null(first + row) ? 1 : 0;
  view.nulls = nulls_.data();
  return view;
}

template <class From, class To, class Convert>
ColumnView ArrowColumn::convert(Convert convert) {
  const char* from = cells_.buffer(1);
  To* to = copy_.extend<To>(count_);
  for (std::size_t row = 0; row < count_; ++row) {
    to[row] = convert(cells_.at<From>(from, first_ + row), row);
  }
  return copy_.view();
}

template <class From, class To>
ColumnView ArrowColumn::read_numbers() {
  if constexpr (std::is_same_v<From, To>) {
    const char* start = cells_.address<From>(cells_.buffer(1), first_);
    if (reinterpret_cast<std::uintptr_t>(start) % alignof(To) == 0) return {field_->type, start};
  }
  return convert<From, To>([&](From cell, [[maybe_unused]] std::size_t row) {
    if constexpr (std::is_same_v<From, std::uint64_t> && std::is_integral_v<To>) {
      if (!std::in_range<To>(cell)) reject(row, "is too large for a BIGINT");
    }
    return static_cast<To>(cell);
  });
}

template <std::int64_t kPerSecond>
ColumnView ArrowColumn::read_times() {
  return convert<std::int64_t, Time>([](std::int64_t cell, std::size_t) {
    if constexpr (kPerSecond > kSecond) {
      constexpr std::int64_t kPerMicrosecond = kPerSecond / kSecond;
      return cell / kPerMicrosecond - (cell % kPerMicrosecond < 0 ? 1 : 0);
    } else {
      // The table rejects a time that is out of range.
      Time time = 0;
      return __builtin_mul_overflow(cell, kSecond / kPerSecond, &time) ? kEndOfTime : time;
    }
  });
}

// The table rounds them to its own scale, and rejects those that do not fit.
template <class Units>
ColumnView ArrowColumn::read_decimals() {
  const char* cells = cells_.buffer(1);
  for (std::size_t row = 0; row < count_; ++row) {
    copy_.append_bytes(DecimalText({cells_.at<Units>(cells, first_ + row), scale_}));
  }
  return copy_.view();
}

template <class Offset>
ColumnView ArrowColumn::read_strings() {
  const char* offsets = cells_.buffer(1);
  for (std::size_t row = 0; row < count_; ++row) {
    const auto start = cells_.at<Offset>(offsets, first_ + row);
    const auto end = cells_.at<Offset>(offsets, first_ + row + 1);
    if (start < 0 || end < start) cells_.refuse("has offsets that are negative or decrease");
    if (start == end || cells_.is_null(first_ + row)) {
      copy_.append_bytes({});
    } else {
      append_string(row, cells_.buffer(2) + start, static_cast<std::size_t>(end - start));
    }
  }
  return copy_.view();
}

ColumnView ArrowColumn::read_string_views() {
  const char* views = cells_.buffer(1);
  for (std::size_t row = 0; row < count_; ++row) {
    const auto view =
        cells_.is_null(first_ + row) ? StringView{} : cells_.at<StringView>(views, first_ + row);
    if (view.size < 0) cells_.refuse("has a cell of negative size");
    const char* data = cells_.address<StringView>(views, first_ + row) + sizeof(view.size);
    if (view.size > StringView::kInline) {
      // The buffers of bytes come after the first two, and before one of their sizes.
      const std::size_t index = 2 + static_cast<std::size_t>(view.buffer);
      if (view.buffer < 0 || view.offset < 0 || index + 1 >= cells_.buffer_count()) {
        cells_.refuse("has a cell outside its buffers");
      }
      data = cells_.buffer(index) + view.offset;
    }
    append_string(row, data, static_cast<std::size_t>(view.size));
  }
  return copy_.view();
}

ColumnView ArrowColumn::read_booleans() {
  const char* bits = cells_.buffer(1);
  auto* to = copy_.extend<std::uint8_t>(count_);
  for (std::size_t row = 0; row < count_; ++row) to[row] = cells_.bit(bits, first_ + row) ? 1 : 0;
  return copy_.view();
}

ColumnView ArrowColumn::read_nulls() {
  for (std::size_t row = 0; row < count_; ++row) copy_.append(Value{});
  return copy_.view();
}

void ArrowColumn::append_string(std::size_t row, const char* data, std::size_t size) {
  if (size <= kMaxRowBytes) return copy_.append_bytes({data, size});
  copy_.append_bytes({});
  reject(row, fmt::format("has more than {} MiB", kMaxRowBytes >> 20));
}

void ArrowColumn::reject(std::size_t row, std::string_view why) {
  if (cells_.is_null(first_ + row)) return;
  malformed_->push_back({static_cast<std::uint32_t>(row), fmt::format("{} {}", field_->name, why)});
}

}  // namespace hw::capi
