// Each subcommand takes its arguments as a plain struct, and returns the exit status.

#pragma once

#include <cstdint>
#include <string>

#include "bindings/cli/base/feed_flags.hpp"
#include "bindings/cli/base/printer.hpp"
#include "bindings/cli/inputs/input_options.hpp"
#include "bindings/cli/run/arguments.hpp"

namespace hw::cli {

int run(const RunArguments& arguments);

struct ClusterArguments {
  RunArguments run;
  std::uint32_t workers = 1;
  std::string hosts;
  std::uint32_t process = 0;
};

struct TailArguments {
  std::string address;
  PrintOptions printing;
  SubscriberFlags subscriber;
  std::string bus_config;
};
int tail(const TailArguments& arguments);
// What `tail` does when the address is a bus's URL.
int tail_bus(const TailArguments& arguments);

struct BridgeArguments {
  std::string address;
  std::string url;
  std::string format = "frames";
  std::string snapshot_every = "1 minute";
  std::string console_url;
  SubscriberFlags subscriber;
  std::string bus_config;
};
int bridge(const BridgeArguments& arguments);

struct CheckArguments {
  std::string query;
  std::string dialect = "headwater";
  std::string against;  // a journal
};
int check(const CheckArguments& arguments);

struct WhyNotArguments {
  std::string source;  // a journal, or a query
  std::string view;
  std::string condition;
  std::string run;
  std::string dialect = "headwater";
  InputFlags inputs;
  PrintOptions printing;
};
int why_not(const WhyNotArguments& arguments);

struct DescribeArguments {
  std::string path;
  std::string table;
  FileFlags files;
};
int describe(const DescribeArguments& arguments);

struct ServeArguments {
  std::string directory;
  std::string endpoint;
  ServerFlags server;
};
int serve(const ServeArguments& arguments);

struct CollectArguments {
  std::string endpoint;
  std::string metrics;  // HOST:PORT
  OutletFlags outlets;
};
int collect(const CollectArguments& arguments);

struct ConsoleArguments {
  std::string directory;
  std::string listen = "127.0.0.1:7878";
  std::string token_file;
  std::vector<std::string> host_names;
  std::uint64_t memory_limit = std::uint64_t{1} << 30;
  std::string time_limit = "10 minutes";
};
int console(const ConsoleArguments& arguments);

struct KeygenArguments {
  std::string name;
};
int keygen(const KeygenArguments& arguments);

}  // namespace hw::cli
