#include "bindings/connectors/bus/address.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/bus/settings.hpp"

namespace hw::connectors {
namespace {

constexpr std::string_view kAfterScheme = "://";
constexpr std::size_t kLongestTopic = 249;  // Kafka's

struct Scheme {
  std::string_view name;
  std::string_view bus;
  int port;
  bool tls;
};

constexpr std::array<Scheme, 4> kSchemes{{{"kafka", "kafka", 9092, false},
                                          {"nats", "nats", 4222, false},
                                          {"mqtt", "mqtt", 1883, false},
                                          {"mqtts", "mqtt", 8883, true}}};

const Scheme* scheme_of(std::string_view url) {
  const std::size_t end = url.find(kAfterScheme);
  if (end == std::string_view::npos) return nullptr;
  for (const Scheme& scheme : kSchemes) {
    if (equal_ignoring_case(url.substr(0, end), scheme.name)) return &scheme;
  }
  return nullptr;
}

bool has_only(std::string_view text, std::string_view punctuation) {
  return std::all_of(text.begin(), text.end(), [&](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
           punctuation.find(byte) != std::string_view::npos;
  });
}

BusServer parse_server(std::string_view text, int port, std::string_view url) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    const std::string_view digits = text.substr(colon + 1);
    port = 0;
    if (std::from_chars(digits.begin(), digits.end(), port).ptr != digits.end() || port < 1 ||
        port > 65535) {
      refuse("{}: the port must be a number from 1 to 65535", url);
    }
    text = text.substr(0, colon);
  }
  const bool is_ipv6 = text.size() > 2 && text.starts_with('[') && text.ends_with(']');
  if (text.empty() || !has_only(text, is_ipv6 ? "[]:.%" : ".-_")) {
    refuse("{}: a host name or address must follow ://", url);
  }
  return {std::string(text), port};
}

std::string percent_decoded(std::string_view text, std::string_view url) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2) {
        refuse("{}: write a % in a topic as %25", url);
      }
      at += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

// NATS and MQTT differ only in how they spell levels and wildcards.
void check_levels(const BusAddress& address, Direction direction) {
  const bool nats = address.bus == "nats";
  const std::string_view wildcards = nats ? "*>" : "+#";
  const std::vector<std::string_view> levels = topic_levels(address.bus, address.topic);
  for (const std::string_view& level : levels) {
    if (nats && (level.empty() || level.find(' ') != std::string_view::npos)) {
      refuse("{}: a subject is words without spaces, joined by dots", address.url);
    }
    if (level.find_first_of(wildcards) == std::string_view::npos) continue;
    if (direction == Direction::out) refuse("{}: cannot send to a wildcard", address.url);
    if (level.size() > 1 || (level[0] == wildcards[1] && &level != &levels.back())) {
      refuse("{}: a wildcard must be a whole level, and {} the last", address.url, wildcards[1]);
    }
  }
}

void check_topic(const BusAddress& address, Direction direction) {
  const std::string& topic = address.topic;
  if (topic.empty()) refuse("{}: name a topic, as in {}://HOST/readings", address.url, address.bus);
  if (!is_utf8(topic) ||
      std::any_of(topic.begin(), topic.end(), [](unsigned char byte) { return byte < ' '; })) {
    refuse("{}: a topic must be UTF-8 text without control characters", address.url);
  }
  if (topic.size() > kLongestTopic) {
    refuse("{}: the topic is longer than the limit of {} bytes", address.url, kLongestTopic);
  }
  if (address.bus != "kafka") {
    check_levels(address, direction);
  } else if (!has_only(topic, "._-")) {
    refuse("{}: a Kafka topic has only letters, digits, '.', '_' and '-'", address.url);
  }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

}  // namespace

bool is_bus_url(std::string_view text) { return scheme_of(text) != nullptr; }

std::vector<std::string_view> topic_levels(std::string_view bus, std::string_view topic) {
  return split(topic, bus == "mqtt" ? '/' : '.');
}

void refuse_credentials_in(std::string_view argument) {
  const std::size_t end = argument.find(kAfterScheme);
  if (end == std::string_view::npos || argument.substr(0, end).ends_with("ipc")) return;
  if (argument.find_first_of("@?", end) == std::string_view::npos) return;
  refuse(
      "a URL cannot hold credentials or options, since other users can read a command line. Set "
      "HEADWATER_<BUS>_USER and HEADWATER_<BUS>_PASSWORD, or give --bus-config FILE. In a topic, "
      "write @ as %40 and ? as %3F");
}

BusAddress bus_address(std::string_view url, Direction direction, const std::string& config) {
  refuse_credentials_in(url);
  const Scheme* scheme = scheme_of(url);
  if (scheme == nullptr) refuse("{} is not a kafka://, nats:// or mqtt:// URL", url);
  const std::string_view rest = url.substr(scheme->name.size() + kAfterScheme.size());
  const std::string_view servers = rest.substr(0, rest.find('/'));

  BusAddress address{std::string(url), std::string(scheme->bus)};
  for (const std::string_view server : split(servers, ',')) {
    address.servers.push_back(parse_server(server, scheme->port, url));
  }
  if (address.bus == "mqtt" && address.servers.size() > 1) refuse("{}: name one broker", url);
  address.topic = percent_decoded(rest.substr(std::min(servers.size() + 1, rest.size())), url);
  check_topic(address, direction);
  address.settings =
      read_bus_settings(address.bus, url.substr(0, servers.end() - url.begin()), config);
  address.settings.tls |= scheme->tls;
  return address;
}

BusAddress registry_address(std::string_view url, const std::string& config) {
  refuse_credentials_in(url);
  const bool is_plain = url.starts_with("http://");
  if (!is_plain && !url.starts_with("https://")) {
    refuse("--schema-registry {} is not an http:// or https:// URL", url);
  }
  while (url.ends_with('/')) url.remove_suffix(1);
  const std::size_t start = std::min(url.find(':') + kAfterScheme.size(), url.size());
  const std::string_view origin = url.substr(0, url.find('/', start));
  parse_server(origin.substr(start), 0, url);
  BusAddress address{std::string(url), "registry"};
  address.settings = read_bus_settings(address.bus, origin, config);
  if (is_plain && address.settings.tls) refuse("{}: its settings ask for TLS; write https://", url);
  address.settings.connect_timeout = {};  // rows can wait on their bus
  return address;
}

}  // namespace hw::connectors
