// What every part of the console's API shares: its parameters, its errors and its responses.

#pragma once

#include <functional>
#include <headwater/base.hpp>
#include <stdexcept>
#include <string>

#include "bindings/http/server.hpp"

namespace hw::cli {

class ApiError : public std::runtime_error {
 public:
  ApiError(unsigned status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

http::Response json_response(std::string json, unsigned status = 200);
// Turns what `respond` throws into {"error": …}, with a status that fits.
http::Response with_errors_as_json(const std::function<http::Response()>& respond);

// One that is empty counts as absent. A bad one is an ApiError.
class Parameters {
 public:
  explicit Parameters(const http::Fields& fields) : fields_(fields) {}

  std::string text(std::string_view name) const;
  std::string required(std::string_view name) const;
  std::size_t count(std::string_view name, std::size_t otherwise, std::size_t most) const;
  // Without them, all of time.
  headwater::Time from() const { return time("from", headwater::Time::min()); }
  headwater::Time to() const { return time("to", headwater::Time::max()); }

 private:
  headwater::Time time(std::string_view name, headwater::Time otherwise) const;

  const http::Fields& fields_;
};

}  // namespace hw::cli
