// The flags of a feed's outlets and readers, and the library options that they become. Keys are
// always given as files, since other users can read a command line.

#pragma once

#include <headwater/feed.hpp>
#include <headwater/options.hpp>
#include <map>
#include <string>
#include <vector>

namespace hw::cli {

struct ServerFlags {
  std::string secret_key;
  std::vector<std::string> allowed_keys;
  bool insecure = false;
};

struct PublisherFlags {
  std::string endpoint;
  std::string topic;
  bool connect = false;
  std::string server_key;
};

struct JournalFlags {
  std::string directory;
  bool sync_every_frame = false;
  std::string retain_size;
  std::string retain_age;
  std::string record;
  std::string record_size;
};

struct OutletFlags {
  std::string serve;
  std::size_t wait_for = 0;
  std::string buffer_size;
  PublisherFlags publish;
  ServerFlags server;
  JournalFlags journal;
};

struct SubscriberFlags {
  std::string from;
  std::string run;
  bool published = false;
  std::string topic;
  std::string server_key;
  std::string secret_key;
};

// The journal comes first, as a restored pipeline or tracker needs.
void attach_outlets(headwater::Feed& feed, const OutletFlags& flags);

// Options by name, with the keys read from their files.
std::map<std::string, std::string> server_settings(const ServerFlags& flags);
headwater::Options server_options(const ServerFlags& flags);
headwater::Options subscriber_options(const SubscriberFlags& flags);

}  // namespace hw::cli
