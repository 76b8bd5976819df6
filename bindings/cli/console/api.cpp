#include "bindings/cli/console/api.hpp"

#include <charconv>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/console/json.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/time/time_parser.hpp"

namespace hw::cli {
namespace {

unsigned status_of(headwater_code code) {
  switch (code) {
    case HEADWATER_INVALID_ARGUMENT:
    case HEADWATER_INVALID_OPTION:
    case HEADWATER_INVALID_SQL:
      return 400;
    case HEADWATER_NOT_FOUND:
      return 404;
    case HEADWATER_LIMIT:
      return 422;
    default:
      return 500;
  }
}

http::Response error_response(unsigned status, std::string_view message) {
  return json_response(fmt::format(R"({{"error":{}}})", json_string(message)), status);
}

}  // namespace

http::Response json_response(std::string json, unsigned status) {
  return {status, "application/json", std::move(json)};
}

http::Response with_errors_as_json(const std::function<http::Response()>& respond) {
  try {
    return respond();
  } catch (const ApiError& error) {
    return error_response(error.status(), error.what());
  } catch (const headwater::Error& error) {
    return error_response(status_of(error.code()), error.what());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

std::string Parameters::text(std::string_view name) const {
  const auto found = fields_.find(name);
  return found == fields_.end() ? "" : found->second;
}

std::string Parameters::required(std::string_view name) const {
  std::string value = text(name);
  if (value.empty()) throw ApiError(400, fmt::format("`{}` is needed", name));
  return value;
}

std::size_t Parameters::count(std::string_view name, std::size_t otherwise,
                              std::size_t most) const {
  const std::string given = text(name);
  if (given.empty()) return otherwise;
  std::size_t value = 0;
  const char* const end = given.data() + given.size();
  if (std::from_chars(given.data(), end, value).ptr == end && value >= 1 && value <= most)
    return value;
  throw ApiError(400, fmt::format("`{}` must be from 1 to {}, not {}", name, most, excerpt(given)));
}

headwater::Time Parameters::time(std::string_view name, headwater::Time otherwise) const {
  const std::string given = text(name);
  if (given.empty()) return otherwise;
  if (const auto time = parse_plain_time(given)) return headwater::Time(headwater::Duration(*time));
  throw ApiError(400, fmt::format("`{}` must be a time, such as 2024-03-01 or "
                                  "2024-03-01T06:00:00Z, not {}",
                                  name, excerpt(given)));
}

}  // namespace hw::cli
