#include "bindings/connectors/bus/settings.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

using Values = std::map<std::string, std::string>;

struct Key {
  std::string_view name;
  std::string BusSettings::*text;  // null if it is not text
  std::string_view only_for;

  bool suits(std::string_view bus) const { return only_for.empty() || only_for == bus; }
};

constexpr std::array<Key, 11> kKeys{{
    {"tls", nullptr},
    {"connect_timeout", nullptr},
    {"ca_file", &BusSettings::ca_file},
    {"cert_file", &BusSettings::cert_file},
    {"key_file", &BusSettings::key_file},
    {"user", &BusSettings::user},
    {"password", &BusSettings::password},
    {"token", &BusSettings::token, "nats"},
    {"creds_file", &BusSettings::creds_file, "nats"},
    {"max_in_flight", nullptr, "nats"},
    {"sasl_mechanism", &BusSettings::sasl_mechanism, "kafka"},
}};

bool is_property(std::string_view name) {
  return name.find('.') != std::string_view::npos &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._") == std::string_view::npos;
}

bool is_known(std::string_view name, std::string_view section) {
  const std::string_view bus = section.substr(0, section.find(':'));
  return (bus == "kafka" && is_property(name)) ||
         std::any_of(kKeys.begin(), kKeys.end(),
                     [&](const Key& key) { return key.name == name && key.suits(bus); });
}

std::map<std::string, Values> read_sections(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0) {
    refuse("every user can read the bus settings in {}; run chmod 600 on it", path);
  }
  std::map<std::string, Values> sections;
  std::istringstream lines(read_text_file(path));
  std::string section, whole;
  for (int number = 1; std::getline(lines, whole); ++number) {
    if (whole.ends_with('\r')) whole.pop_back();
    const std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[') && line.ends_with(']')) {
      section = line.substr(1, line.size() - 2);
      if (is_bus_url(section + "://") || section == "registry" || section.starts_with("http://") ||
          section.starts_with("https://")) {
        continue;
      }
      refuse("{}, line {}: a section is a bus or a server, as [nats] or [nats://host:4222]", path,
             number);
    }
    if (section.empty()) refuse("{}, line {}: a section such as [nats] comes first", path, number);
    const std::size_t equals = line.find('=');
    const std::string name(trimmed(line.substr(0, equals)));
    if (equals == std::string_view::npos || !is_known(name, section)) {
      refuse("{}, line {}: expected NAME = VALUE, with a setting that this bus has", path, number);
    }
    sections[section][name] = trimmed(line.substr(equals + 1));
  }
  return sections;
}

std::string from_environment(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  const char* value = std::getenv(("HEADWATER_" + name).c_str());
  return value == nullptr ? "" : value;
}

std::uint32_t parse_count(std::string_view text, std::string_view name, std::string_view meaning) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (end != text.end() || error != std::errc()) refuse("the setting {} must be {}", name, meaning);
  return count;
}

BusSettings settings_from(const Values& values) {
  BusSettings settings;
  for (const auto& [name, value] : values) {
    if (is_property(name)) settings.properties[name] = value;
    if (name.ends_with("_file") && !value.empty() && ::access(value.c_str(), R_OK) != 0) {
      refuse("cannot read the file that the setting {} names: {}", name, std::strerror(errno));
    }
    if (name == "connect_timeout") {
      settings.connect_timeout =
          std::chrono::seconds(parse_count(value, name, "whole seconds, or 0 for none"));
    }
    if (name == "max_in_flight") settings.max_in_flight = parse_count(value, name, "a count");
    for (const Key& key : kKeys) {
      if (key.name == name && key.text != nullptr) settings.*key.text = value;
    }
  }
  settings.tls = !settings.ca_file.empty() || !settings.cert_file.empty();
  if (const auto tls = values.find("tls"); tls != values.end()) {
    if (tls->second != "true" && tls->second != "false") {
      refuse("the setting tls must be true or false");
    }
    settings.tls = tls->second == "true";
  }
  if (settings.cert_file.empty() != settings.key_file.empty()) {
    refuse("the settings cert_file and key_file go together");
  }
  if (settings.user.empty() && !settings.password.empty()) refuse("a password needs a user");
  return settings;
}

}  // namespace

BusSettings read_bus_settings(const std::string& bus, std::string_view origin, std::string config) {
  if (config.empty()) config = from_environment("bus_config");
  auto sections = config.empty() ? std::map<std::string, Values>() : read_sections(config);
  // Merging keeps what is there already, so the most particular comes first.
  Values values = sections[std::string(origin)];
  for (const Key& key : kKeys) {
    const std::string value = from_environment(fmt::format("{}_{}", bus, key.name));
    if (key.suits(bus) && !value.empty()) values.emplace(key.name, value);
  }
  values.merge(sections[bus]);
  return settings_from(values);
}

}  // namespace hw::connectors
