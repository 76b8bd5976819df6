#include "bindings/cluster/hosts.hpp"

#include <algorithm>
#include <charconv>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/query.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

bool is_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) return false;
  std::uint16_t port = 0;
  const auto is_visible = [](char byte) { return byte > ' ' && byte <= '~'; };
  return std::from_chars(text.begin() + colon + 1, text.end(), port).ptr == text.end() &&
         port != 0 && std::ranges::all_of(text, is_visible);
}

}  // namespace

std::vector<std::string> read_hosts(const std::string& path) {
  const std::string text = read_text_file(path);
  std::vector<std::string> hosts;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::string_view host = trimmed(line.substr(0, line.find('#')));
    if (host.empty()) continue;
    if (!is_address(host)) refuse("{}: {} is not HOST:PORT", path, excerpt(host));
    if (std::ranges::count(hosts, host) > 0) refuse("{}: {} is there twice", path, host);
    hosts.emplace_back(host);
  }
  if (hosts.empty()) refuse("{} has no line of HOST:PORT", path);
  return hosts;
}

}  // namespace hw::cli
