// The flags of a feed's outlets and readers, and the library options that they become. Keys are
// always given as files, since other users can read a command line.

#pragma once

#include <headwater/options.hpp>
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
};

struct SubscriberFlags {
  std::string from;
  std::string run;
  bool published = false;
  std::string topic;
  std::string server_key;
  std::string secret_key;
};

headwater::Options server_options(const ServerFlags& flags);
headwater::Options publisher_options(const PublisherFlags& flags, const ServerFlags& keys);
headwater::Options journal_options(const JournalFlags& flags);
headwater::Options subscriber_options(const SubscriberFlags& flags);

}  // namespace hw::cli
