#include <fcntl.h>
#include <unistd.h>

#include <headwater/feed.hpp>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {

int keygen(const KeygenArguments& arguments) {
  const std::string secret_path = arguments.name + ".key";
  const std::string public_path = arguments.name + ".pub";
  for (const std::string& path : {secret_path, public_path}) {
    if (::access(path.c_str(), F_OK) == 0) refuse("{} exists, and keys are never replaced", path);
  }
  const headwater::KeyPair keys = headwater::keygen();
  File::to_write(secret_path, O_EXCL).write(keys.secret_key + '\n');
  File::to_write(public_path, O_EXCL).write(keys.public_key + '\n');
  say(fmt::format("wrote the secret key to {} and the public key to {}", secret_path, public_path));
  return 0;
}

}  // namespace hw::cli
