// Each subcommand takes its arguments as a plain struct, and returns the exit status.

#pragma once

#include <cstdint>
#include <string>

#include "bindings/cli/commands/feed_flags.hpp"
#include "bindings/cli/print/printer.hpp"
#include "bindings/cli/restart/checkpoints.hpp"
#include "bindings/cli/run/input_options.hpp"
#include "bindings/cli/run/partition.hpp"

namespace hw::cli {

struct RunArguments {
  std::string query;
  InputFlags inputs;
  std::string provenance;
  std::string print = "results";
  PrintOptions printing;
  std::string view;
  std::vector<std::string> outputs;  // [VIEW=]URL
  std::string rejects;
  std::uint64_t memory_limit = 0;
  bool stats = false;
  std::string stats_every = "off";
  std::string serve;
  std::size_t wait_for = 0;
  std::string buffer_size;
  PublisherFlags publish;
  ServerFlags server;
  JournalFlags journal;
  RestartFlags restart;
};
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

struct CheckArguments {
  std::string query;
};
int check(const CheckArguments& arguments);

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

struct KeygenArguments {
  std::string name;
};
int keygen(const KeygenArguments& arguments);

}  // namespace hw::cli
