#pragma once

namespace hw::cli {

struct ClusterArguments;

// These run the subcommand that a command line names, and return its exit status.
int dispatch(int argc, char** argv);
int dispatch_cluster(int argc, char** argv, int (*run)(const ClusterArguments&));

}  // namespace hw::cli
