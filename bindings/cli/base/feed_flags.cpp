#include "bindings/cli/base/feed_flags.hpp"

#include <sys/stat.h>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {
namespace {

void set_if_given(headwater::Options& options, std::string_view name, std::string_view value) {
  if (!value.empty()) options.set(name, value);
}

std::string read_keys(const std::string& path) {
  if (path.empty()) return {};
  std::string keys = read_text_file(path);
  keys.erase(keys.find_last_not_of(" \t\r\n") + 1);
  if (keys.empty()) refuse("{} holds no key; `headwater keygen` makes them", path);
  return keys;
}

std::string read_secret_key(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0) {
    refuse("every user can read the secret key {}; run chmod 600 on it", path);
  }
  return read_keys(path);
}

headwater::Options publisher_options(const PublisherFlags& flags, const ServerFlags& keys) {
  // The list of subscribers is for whichever end binds.
  headwater::Options options =
      server_options(flags.connect ? ServerFlags{keys.secret_key, {}, keys.insecure} : keys);
  set_if_given(options, "topic", flags.topic);
  set_if_given(options, "server_key", read_keys(flags.server_key));
  options.set("connect", flags.connect);
  return options;
}

headwater::Options journal_options(const JournalFlags& flags) {
  headwater::Options options;
  options.set("sync_every_frame", flags.sync_every_frame);
  set_if_given(options, "retain_size", flags.retain_size);
  set_if_given(options, "retain_age", flags.retain_age);
  set_if_given(options, "record", flags.record);
  set_if_given(options, "record_size", flags.record_size);
  return options;
}

}  // namespace

void attach_outlets(headwater::Feed& feed, const OutletFlags& flags) {
  const auto announce = [](std::string_view verb, std::string_view asked, std::string_view bound) {
    if (bound != asked && !bound.empty()) say(fmt::format("{} at {}", verb, bound));
  };
  if (const std::string& directory = flags.journal.directory; !directory.empty()) {
    const auto notice = feed.journal(directory, journal_options(flags.journal));
    if (!notice.empty()) say(notice);
  }
  if (!flags.serve.empty()) {
    headwater::Options options = server_options(flags.server);
    options.set("lossless", flags.wait_for > 0);
    set_if_given(options, "buffer_size", flags.buffer_size);
    announce("serving", flags.serve, feed.serve(flags.serve, options));
  }
  if (!flags.publish.endpoint.empty()) {
    announce("publishing", flags.publish.endpoint,
             feed.publish(flags.publish.endpoint, publisher_options(flags.publish, flags.server)));
  }
}

std::map<std::string, std::string> server_settings(const ServerFlags& flags) {
  std::map<std::string, std::string> settings;
  if (!flags.secret_key.empty()) settings["secret_key"] = read_secret_key(flags.secret_key);
  for (const std::string& path : flags.allowed_keys) {
    settings["allowed_keys"] += read_keys(path) + '\n';
  }
  if (flags.insecure) settings["insecure"] = "true";
  return settings;
}

headwater::Options server_options(const ServerFlags& flags) {
  headwater::Options options;
  for (const auto& [name, value] : server_settings(flags)) options.set(name, value);
  return options;
}

headwater::Options subscriber_options(const SubscriberFlags& flags) {
  headwater::Options options;
  set_if_given(options, "from", flags.from);
  set_if_given(options, "run", flags.run);
  set_if_given(options, "topic", flags.topic);
  if (flags.published) options.set("published", true);
  set_if_given(options, "server_key", read_keys(flags.server_key));
  set_if_given(options, "secret_key", read_secret_key(flags.secret_key));
  return options;
}

}  // namespace hw::cli
