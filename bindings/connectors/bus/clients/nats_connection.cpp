#include "bindings/connectors/bus/clients/nats_connection.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <functional>
#include <span>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::int64_t kAnswerMilliseconds = 5000;

using Options = Owned<natsOptions, natsOptions_Destroy>;
using StreamInfo = Owned<jsStreamInfo, jsStreamInfo_Destroy>;

// The library's last error on this thread, without the place in its source that it starts with.
std::string describe(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* recorded = nats_GetLastError(&last);
  if (recorded == nullptr || last != status) return natsStatus_GetText(status);
  std::string_view text = recorded;
  const std::size_t start = text.starts_with('(') ? text.find("): ") : std::string_view::npos;
  if (start != std::string_view::npos) text.remove_prefix(start + 3);
  return text.empty() ? natsStatus_GetText(status) : std::string(text);
}

Options options_of(const Link& link) {
  const auto check = [&](natsStatus status) {
    if (status != NATS_OK) link.fail(describe(status));
  };
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options));
  Options owned(options);

  std::vector<std::string> urls;
  for (const BusServer& server : link.address().servers) urls.push_back("nats://" + server.text());
  std::vector<const char*> servers(urls.size());
  std::transform(urls.begin(), urls.end(), servers.begin(), [](auto& url) { return url.c_str(); });
  check(natsOptions_SetServers(options, servers.data(), static_cast<int>(servers.size())));
  check(natsOptions_SetName(options, "headwater"));
  check(natsOptions_SetAllowReconnect(options, false));
  check(natsOptions_SetTimeout(options, kAnswerMilliseconds));
  check(natsOptions_SetWriteDeadline(options, 2 * kAnswerMilliseconds));
  // The default handler prints; such errors are read from the connection instead.
  check(natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));

  const BusSettings& settings = link.address().settings;
  if (settings.tls) check(natsOptions_SetSecure(options, true));
  if (settings.tls && !settings.ca_file.empty()) {
    check(natsOptions_LoadCATrustedCertificates(options, settings.ca_file.c_str()));
  }
  if (settings.tls && !settings.cert_file.empty()) {
    check(natsOptions_LoadCertificatesChain(options, settings.cert_file.c_str(),
                                            settings.key_file.c_str()));
  }
  if (!settings.user.empty()) {
    check(natsOptions_SetUserInfo(options, settings.user.c_str(), settings.password.c_str()));
  }
  if (!settings.token.empty()) check(natsOptions_SetToken(options, settings.token.c_str()));
  if (!settings.creds_file.empty()) {
    check(natsOptions_SetUserCredentialsFromFiles(options, settings.creds_file.c_str(), nullptr));
  }
  return owned;
}

// A name cannot hold a dot, and the hash keeps a.b apart from a_b.
std::string stream_name_for(const std::string& subject) {
  std::string name = subject.substr(0, 64);
  std::replace_if(
      name.begin(), name.end(), [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
  return fmt::format("headwater_{}_{:08x}", name, std::hash<std::string>()(subject) & 0xffffffff);
}

}  // namespace

NatsConnection::NatsConnection(Link& link) : link_(link) {
  natsConnection* connection = nullptr;
  check(natsConnection_Connect(&connection, options_of(link).get()));
  connection_.reset(connection);
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = kAnswerMilliseconds;
  jsCtx* jetstream = nullptr;
  check(natsConnection_JetStream(&jetstream, connection, &options));
  jetstream_.reset(jetstream);
}

bool NatsConnection::find_stream() {
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Info.SubjectsFilter = link_.address().topic.c_str();
  jsStreamNamesList* found = nullptr;
  jsErrCode code = kNoJsError;
  const natsStatus status = js_StreamNames(&found, jetstream(), &options, &code);
  const Owned<jsStreamNamesList, jsStreamNamesList_Destroy> names(found);
  if (status == NATS_NO_RESPONDERS) throw Denied("JetStream is off; start nats-server with -js");
  if (status != NATS_NOT_FOUND) check(status, code);
  link_.up();
  if (!names || names->Count == 0) return false;
  if (names->Count > 1) {
    link_.fail(fmt::format("the subject spans the streams {} and {}; give an input for each",
                           names->List[0], names->List[1]));
  }
  stream_ = names->List[0];
  return true;
}

void NatsConnection::create_stream() {
  stream_ = stream_name_for(link_.address().topic);
  const char* subject = link_.address().topic.c_str();
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = stream();
  config.Subjects = &subject;
  config.SubjectsLen = 1;
  config.Storage = js_FileStorage;
  jsErrCode code = kNoJsError;
  const natsStatus status = js_AddStream(nullptr, jetstream(), &config, nullptr, &code);
  check(status, code);
}

NatsConnection::Stream NatsConnection::describe_stream() {
  jsStreamInfo* answer = nullptr;
  jsErrCode code = kNoJsError;
  const natsStatus status = js_GetStreamInfo(&answer, jetstream(), stream(), nullptr, &code);
  check(status, code);
  const StreamInfo info(answer);
  const jsStreamConfig& config = *info->Config;
  const std::int64_t most_bytes = natsConnection_GetMaxPayload(get());
  return {
      .first = std::max<std::uint64_t>(info->State.FirstSeq, 1),
      .end = info->State.LastSeq + 1,
      .created = info->Created,
      .keeps_what_is_read = config.Retention == js_LimitsPolicy,
      .has_other_subjects = config.SubjectsLen != 1 || config.SourcesLen > 0 ||
                            config.Subjects[0] != link_.address().topic,
      .is_clustered = info->Cluster != nullptr && info->Cluster->Name != nullptr,
      .most_message_bytes = config.MaxMsgSize > 0
                                ? std::min<std::int64_t>(config.MaxMsgSize, most_bytes)
                                : most_bytes,
      .duplicate_window = std::chrono::nanoseconds(config.Duplicates),
  };
}

NatsMessage NatsConnection::last() {
  // A stream that has never had a message may still be being created.
  if (describe_stream().end == 1) return nullptr;
  natsMsg* message = nullptr;
  jsErrCode code = kNoJsError;
  const natsStatus status =
      js_GetLastMsg(&message, jetstream(), stream(), link_.address().topic.c_str(), nullptr, &code);
  if (status != NATS_NOT_FOUND) check(status, code);
  return NatsMessage(message);
}

NatsMessage NatsConnection::message_at(std::uint64_t sequence) {
  natsMsg* message = nullptr;
  jsErrCode code = kNoJsError;
  const natsStatus status = js_GetMsg(&message, jetstream(), stream(), sequence, nullptr, &code);
  if (status != NATS_NOT_FOUND) check(status, code);
  return NatsMessage(message);
}

NatsSubscription NatsConnection::subscribe(const std::string& prefix) {
  natsSubscription* made = nullptr;
  check(natsConnection_SubscribeSync(&made, get(), (prefix + ".*").c_str()));
  NatsSubscription subscription(made);
  check(natsSubscription_SetPendingLimits(made, -1, -1));
  return subscription;
}

NatsMessage NatsConnection::receive(natsSubscription& subscription) {
  constexpr std::int64_t kGlance = 50;
  natsMsg* message = nullptr;
  natsStatus status = NATS_TIMEOUT;
  for (std::int64_t waited = 0;
       status == NATS_TIMEOUT && waited < kAnswerMilliseconds && !link_.is_closed();
       waited += kGlance) {
    status = natsSubscription_NextMsg(&message, &subscription, kGlance);
  }
  check(status);
  return NatsMessage(message);
}

void NatsConnection::flush() const {
  check(natsConnection_FlushTimeout(get(), kAnswerMilliseconds));
}

bool NatsConnection::may_pass(jsErrCode code) {
  return code == kNoJsError || code == JSClusterNotAvailErr || code == JSClusterNotLeaderErr ||
         code == JSClusterNoPeersErr || code == JSStreamOfflineErr ||
         code == JSConsumerOfflineErr || code == JSConsumerNotFoundErr ||
         code == JSStreamNotFoundErr || code == JSNotEnabledErr;
}

void NatsConnection::check(natsStatus status, jsErrCode code) const {
  if (status == NATS_OK) return;
  const std::string text = describe(status);
  const char* complaint = nullptr;
  if (connection_ && natsConnection_GetLastError(get(), &complaint) == NATS_NOT_PERMITTED) {
    link_.fail(complaint);
  }
  if (status == NATS_CONNECTION_AUTH_FAILED || status == NATS_SSL_ERROR ||
      status == NATS_SECURE_CONNECTION_WANTED || status == NATS_SECURE_CONNECTION_REQUIRED) {
    throw Denied(text);
  }
  if (!may_pass(code)) link_.fail(text);
  throw Unreachable(text);
}

std::string_view header_of(natsMsg* message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : "";
}

std::vector<MessageHeader> headers_of(natsMsg* message) {
  const char** names = nullptr;
  int count = 0;
  std::vector<MessageHeader> headers;
  if (natsMsgHeader_Keys(message, &names, &count) != NATS_OK) return headers;
  const Owned<void, std::free> owned(static_cast<void*>(names));
  for (const char* name : std::span(names, count)) {
    headers.push_back({name, std::string(header_of(message, name))});
  }
  return headers;
}

}  // namespace hw::connectors
