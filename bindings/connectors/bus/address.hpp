// Where a topic is, and how to be let in.

#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hw::connectors {

struct BusSettings {
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string user;
  std::string password;
  std::string token;                              // NATS
  std::string creds_file;                         // NATS
  std::size_t max_in_flight = 0;                  // NATS; 0 to choose by the stream
  std::string sasl_mechanism = "PLAIN";           // Kafka
  std::map<std::string, std::string> properties;  // librdkafka's own
  std::chrono::seconds connect_timeout{20};       // 0 for none
};

struct BusServer {
  std::string host;  // an IPv6 address keeps its brackets
  int port = 0;

  std::string text() const { return host + ':' + std::to_string(port); }
};

struct BusAddress {
  std::string url;  // holds no credentials, so messages may show it
  std::string bus;  // kafka, nats, mqtt or registry
  std::vector<BusServer> servers;
  std::string topic;
  BusSettings settings;
};

bool is_bus_url(std::string_view text);
std::vector<std::string_view> topic_levels(std::string_view bus, std::string_view topic);

// Refuses, without showing it, an argument with a URL that may hold a password. Call it before
// anything else can quote that argument.
void refuse_credentials_in(std::string_view argument);

enum class Direction : bool { in, out };

// `config` names the file of settings, and may be empty.
BusAddress bus_address(std::string_view url, Direction direction, const std::string& config);
// It has only a URL and settings.
BusAddress registry_address(std::string_view url, const std::string& config);

}  // namespace hw::connectors
