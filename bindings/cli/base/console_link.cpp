#include "bindings/cli/base/console_link.hpp"

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

bool is_unreserved(char byte) {
  return is_digit(byte) || (to_lower(byte) >= 'a' && to_lower(byte) <= 'z') ||
         std::string_view("-._~").find(byte) != std::string_view::npos;
}

}  // namespace

void check_console_url(std::string_view url) {
  const bool is_web = url.starts_with("http://") || url.starts_with("https://");
  const std::string_view rest = is_web ? url.substr(url.find("//") + 2) : "";
  const auto is_allowed = [](char byte) {
    return is_unreserved(byte) ||
           std::string_view(":/[]%!$&'()*+,;=").find(byte) != std::string_view::npos;
  };
  if (!rest.empty() && rest.front() != '/' && std::ranges::all_of(rest, is_allowed)) return;
  refuse("--console-url must be such as http://127.0.0.1:7878, with no user, ? or #");
}

std::string link_member(std::string_view url, std::string_view run, std::string_view id) {
  if (url.empty()) return {};
  std::string member =
      fmt::format(R"(,"link":"{}/?run={}#)", url.substr(0, url.find_last_not_of('/') + 1), run);
  for (const char byte : id) {
    if (is_unreserved(byte) || byte == ':') {
      member += byte;
    } else {
      member += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return member += '"';
}

}  // namespace hw::cli
