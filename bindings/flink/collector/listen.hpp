#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace hw::flink {

struct Answerer {
  // Gets the endpoint with any wildcard port filled in.
  std::function<void(const std::string& endpoint)> bound;
  std::function<std::string(std::string_view request)> answer;
  // Called between requests, and several times a second without any.
  std::function<void()> tick;
};

// Answers requests at a ZeroMQ endpoint until an interrupt. `keys` are the options secret_key,
// allowed_keys and insecure, with the rules that a feed's server has.
void listen(const std::string& endpoint, const std::map<std::string, std::string>& keys,
            const Answerer& answerer);

}  // namespace hw::flink
