#include "bindings/connectors/bus/registry/avro_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "bindings/connectors/rows/table.hpp"
#include "runtime/base/format.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/time.hpp"

namespace hw::connectors {
namespace {

using Logical = AvroType::Logical;

constexpr std::size_t kMostDecimalBytes = 512;
constexpr std::int64_t kSecondsInDay = 86'400;
constexpr std::int64_t kMicroseconds = 1'000'000;

void check(int status) {
  if (status != 0) throw AvroError(avro_strerror());
}

// `bytes` are a whole number in two's complement, the highest first.
void append_decimal(std::string& out, std::string_view bytes, std::size_t places) {
  if (bytes.size() > kMostDecimalBytes) throw AvroError("a decimal is too long");
  const bool is_negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  std::string digits;  // the lowest first
  const auto multiply_and_add = [&](int factor, int carry) {
    for (std::size_t at = 0; at < digits.size() || carry > 0; ++at, carry /= 10) {
      if (at == digits.size()) digits += '0';
      carry += (digits[at] - '0') * factor;
      digits[at] = static_cast<char>('0' + carry % 10);
    }
  };
  for (const unsigned char byte : bytes) multiply_and_add(256, is_negative ? 255 - byte : byte);
  if (is_negative) multiply_and_add(1, 1);
  digits.resize(std::max(digits.size(), places + 1), '0');
  if (places > 0) digits.insert(places, 1, '.');
  if (is_negative) out += '-';
  out.append(digits.rbegin(), digits.rend());
}

std::string spell_time(std::int64_t number, const AvroType& type) {
  Time time = 0;
  if (type.scale > kMicroseconds) {
    const std::int64_t ticks = type.scale / kMicroseconds;
    time = number / ticks - (number % ticks < 0 ? 1 : 0);
  } else if (__builtin_mul_overflow(number,
                                    type.logical == Logical::date ? kSecondsInDay * kMicroseconds
                                                                  : kMicroseconds / type.scale,
                                    &time)) {
    return std::to_string(number);
  }
  std::string text = format_time(time);
  const std::size_t clock = text.find('T');
  if (type.logical == Logical::timestamp || clock == std::string::npos) return text;
  text.pop_back();  // the Z
  if (type.logical == Logical::local_timestamp) return text;
  return type.logical == Logical::date ? text.substr(0, clock) : text.substr(clock + 1);
}

class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  void write(const avro_value_t& value, const AvroType& type) {
    if (out_.size() > kMostRowBytes) {
      throw AvroError(fmt::format("as JSON it is past the limit of {} MiB", kMostRowBytes >> 20));
    }
    switch (avro_value_get_type(&value)) {
      case AVRO_NULL:
        out_ += out_.empty() ? "" : "null";
        return;
      case AVRO_BOOLEAN:
        out_ += get<int>(value, value.iface->get_boolean) != 0 ? "true" : "false";
        return;
      case AVRO_INT32:
        return write_integer(get<std::int32_t>(value, value.iface->get_int), type);
      case AVRO_INT64:
        return write_integer(get<std::int64_t>(value, value.iface->get_long), type);
      case AVRO_FLOAT:
        return write_real(get<float>(value, value.iface->get_float));
      case AVRO_DOUBLE:
        return write_real(get<double>(value, value.iface->get_double));
      case AVRO_STRING:
        return write_string(value);
      case AVRO_BYTES:
      case AVRO_FIXED:
        return write_bytes(value, type);
      case AVRO_ENUM: {
        const auto index = static_cast<std::size_t>(get<int>(value, value.iface->get_enum));
        if (index >= type.symbols.size()) throw AvroError("an enum has no such symbol");
        return write_text(type.symbols[index]);
      }
      case AVRO_UNION:
        return write(get<avro_value_t>(value, value.iface->get_current_branch),
                     *type.parts.at(get<int>(value, value.iface->get_discriminant)).type);
      case AVRO_RECORD:
      case AVRO_ARRAY:
      case AVRO_MAP:
        return write_parts(value, type);
      case AVRO_LINK:
        break;  // a value has the type of the link's target
    }
  }

 private:
  template <class Result>
  static Result get(const avro_value_t& value, auto getter) {
    Result result{};
    check(getter(value.iface, value.self, &result));
    return result;
  }

  void write_integer(std::int64_t number, const AvroType& type) {
    if (type.logical != Logical::none) return write_text(spell_time(number, type));
    out_ += fmt::format_int(number).c_str();
  }

  void write_real(auto number) {
    if (std::isfinite(number)) {
      fmt::format_to(std::back_inserter(out_), "{}", number);
    } else {
      out_ += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
  }

  void write_text(std::string_view text) {
    if (!is_utf8(text)) throw AvroError("a string is not UTF-8");
    if (out_.empty()) {
      out_ = text;
    } else {
      append_json_string(out_, text);
    }
  }

  void write_string(const avro_value_t& value) {
    const char* text = nullptr;
    std::size_t size = 0;  // with the zero at its end
    check(avro_value_get_string(&value, &text, &size));
    write_text({text, size - std::min<std::size_t>(size, 1)});
  }

  void write_bytes(const avro_value_t& value, const AvroType& type) {
    const void* start = nullptr;
    std::size_t size = 0;
    check(avro_value_get_type(&value) == AVRO_FIXED ? avro_value_get_fixed(&value, &start, &size)
                                                    : avro_value_get_bytes(&value, &start, &size));
    const std::string_view bytes(static_cast<const char*>(start), size);
    if (type.logical == Logical::decimal) return append_decimal(out_, bytes, type.scale);
    std::string hex;
    append_hex(hex, bytes);
    write_text(hex);
  }

  void write_parts(const avro_value_t& value, const AvroType& type) {
    const avro_type_t kind = avro_value_get_type(&value);
    out_ += kind == AVRO_ARRAY ? '[' : '{';
    const auto count = get<std::size_t>(value, value.iface->get_size);
    for (std::size_t index = 0; index < count; ++index) {
      avro_value_t part;
      const char* key = nullptr;
      check(avro_value_get_by_index(&value, index, &part, kind == AVRO_MAP ? &key : nullptr));
      if (kind == AVRO_RECORD) {
        // A column may have a field's old name.
        for (const std::string& name : type.parts[index].keys) {
          out_.append(name) += ':';
          write(part, *type.parts[index].type);
          out_ += ',';
        }
        continue;
      }
      if (key != nullptr) {
        write_text(key);
        out_ += ':';
      }
      write(part, *type.parts[0].type);
      out_ += ',';
    }
    if (count > 0) out_.pop_back();
    out_ += kind == AVRO_ARRAY ? ']' : '}';
  }

  std::string& out_;
};

}  // namespace

AvroDecoder::AvroDecoder(AvroSchema schema)
    : schema_(std::move(schema)), reader_(avro_reader_memory(nullptr, 0)) {
  avro_value_iface_t* const type = avro_generic_class_from_schema(schema_.with_references());
  if (type == nullptr || !reader_) throw AvroError(avro_strerror());
  const int status = avro_generic_value_new(type, &whole_);
  avro_value_iface_decref(type);
  check(status);
  value_ = whole_;
  if (schema_.with_references() == schema_.get()) return;
  const auto last = static_cast<int>(avro_schema_union_size(schema_.with_references()) - 1);
  check(avro_value_set_branch(&whole_, last, &value_));
}

AvroDecoder::~AvroDecoder() { avro_value_decref(&whole_); }

void AvroDecoder::decode(std::string_view datum, std::string& json) {
  const auto rewind = [&] {
    avro_reader_memory_set_source(reader_.get(), datum.data(),
                                  static_cast<std::int64_t>(datum.size()));
  };
  // Reading allocates whatever a length in the data says, where skipping checks it.
  rewind();
  if (avro_skip_data(reader_.get(), schema_.get()) != 0) {
    throw AvroError("the data is cut short, or is of another schema");
  }
  if (avro_skip(reader_.get(), 1) == 0) throw AvroError("bytes are left over");
  rewind();
  check(avro_value_read(reader_.get(), &value_));
  json.clear();
  JsonWriter(json).write(value_, schema_.type());
}

}  // namespace hw::connectors
