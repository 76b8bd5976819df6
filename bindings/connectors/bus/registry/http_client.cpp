#include "bindings/connectors/bus/registry/http_client.hpp"

#include <array>
#include <new>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr long kConnectSeconds = 5;
constexpr long kAnswerSeconds = 30;
constexpr std::size_t kMostBytes = 16 << 20;

std::size_t append(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + count > kMostBytes) return 0;
  body.append(bytes, count);
  return count;
}

int is_abandoned(void* link, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<Link*>(link)->is_closed() ? 1 : 0;
}

}  // namespace

HttpClient::HttpClient(Link& link) : link_(link), handle_(curl_easy_init()) {
  if (!handle_) throw std::bad_alloc();
  const auto set = [&](CURLoption option, auto value) {
    const CURLcode code = curl_easy_setopt(handle_.get(), option, value);
    if (code != CURLE_OK) link.fail(curl_easy_strerror(code));
  };
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_PROXY, "");  // as for the buses, whatever the environment says
  set(CURLOPT_USERAGENT, "headwater");
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_TIMEOUT, kAnswerSeconds);
  set(CURLOPT_WRITEFUNCTION, append);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, is_abandoned);
  set(CURLOPT_XFERINFODATA, &link);

  const BusSettings& settings = link.address().settings;
  if (!settings.ca_file.empty()) {
    set(CURLOPT_CAINFO, settings.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!settings.cert_file.empty()) {
    set(CURLOPT_SSLCERT, settings.cert_file.c_str());
    set(CURLOPT_SSLKEY, settings.key_file.c_str());
  }
  if (!settings.user.empty()) {
    set(CURLOPT_USERNAME, settings.user.c_str());
    set(CURLOPT_PASSWORD, settings.password.c_str());
  }
}

HttpClient::Answer HttpClient::get(const std::string& path) {
  Answer answer{};
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(handle_.get(), CURLOPT_URL, (link_.address().url + path).c_str());
  curl_easy_setopt(handle_.get(), CURLOPT_WRITEDATA, &answer.body);
  curl_easy_setopt(handle_.get(), CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(handle_.get());
  curl_easy_setopt(handle_.get(), CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  if (code == CURLE_WRITE_ERROR) {
    link_.fail(fmt::format("{} is longer than the limit of {} MiB", path, kMostBytes >> 20));
  }
  if (code != CURLE_OK) {
    const std::string text = detail[0] != '\0' ? detail.data() : curl_easy_strerror(code);
    // A server that refuses our certificate says so in a TLS alert, for which curl has no code.
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CERTPROBLEM ||
        code == CURLE_SSL_CACERT_BADFILE || text.find(" alert ") != std::string::npos) {
      throw Denied(text);
    }
    throw Unreachable(text);
  }
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  if (answer.status == 401 || answer.status == 403) {
    throw Denied(fmt::format("the user and password were refused, with status {}", answer.status));
  }
  if (answer.status >= 500 || answer.status == 408 || answer.status == 429) {
    throw Unreachable(fmt::format("it answers with status {}", answer.status));
  }
  link_.up();
  return answer;
}

std::string HttpClient::escape(const std::string& text) {
  const Owned<char, curl_free> escaped(
      curl_easy_escape(handle_.get(), text.data(), static_cast<int>(text.size())));
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

}  // namespace hw::connectors
