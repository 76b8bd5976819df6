#include "bindings/cli/console/access.hpp"

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/console/api.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

constexpr std::size_t kShortestToken = 16;

std::string_view without_port(std::string_view authority) {
  return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

// It takes as long whichever byte differs.
bool is_same_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

void Access::check(const http::Request& request) const {
  const Parameters headers(request.headers);

  // Another site can point its own name at this machine, but cannot pose as an address.
  const std::string authority = headers.text("host");
  const std::string_view host = without_port(authority);
  if (!http::is_loopback(host) && !is_named(host) && (token_.empty() || !http::is_address(host))) {
    throw ApiError(403, fmt::format("this console does not answer to the name {}; --allow-host "
                                    "adds one",
                                    excerpt(host)));
  }

  const std::string origin = headers.text("origin");
  const std::size_t scheme_end = origin.find("://");
  const std::string site = scheme_end == std::string::npos ? "" : origin.substr(scheme_end + 3);
  const bool is_own_origin =
      origin.empty() || equal_ignoring_case(site, authority) || is_named(without_port(site));
  // An image or a script of another site comes with no Origin. A link to the page is welcome.
  const bool is_own_request =
      request.path == "/" || !headers.text("sec-fetch-site").ends_with("-site");
  if (!is_own_origin || !is_own_request)
    throw ApiError(403, "the pages of other sites may not use this console");

  if (!token_.empty() && !has_token(request))
    throw ApiError(401, "give the console's token, as a password or a bearer token");
}

bool Access::is_named(std::string_view host) const {
  return std::ranges::any_of(
      host_names_, [&](const std::string& name) { return equal_ignoring_case(name, host); });
}

bool Access::has_token(const http::Request& request) const {
  constexpr std::string_view kBearer = "bearer ";
  const std::string header = Parameters(request.headers).text("authorization");
  const bool is_bearer = equal_ignoring_case(header.substr(0, kBearer.size()), kBearer);
  return is_same_secret(is_bearer ? header.substr(kBearer.size()) : request.password, token_);
}

std::string read_token(const std::string& path) {
  std::string token = read_text_file(path);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  token.erase(0, token.find_first_not_of(" \t\r\n"));
  const auto is_visible = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (token.size() < kShortestToken || !std::ranges::all_of(token, is_visible)) {
    refuse(
        "--token-file {}: a token is one word of at least {} ASCII characters, such as "
        "`openssl rand -hex 16` prints",
        path, kShortestToken);
  }
  return token;
}

}  // namespace hw::cli
