#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace headwater::test {

namespace fs = std::filesystem;

Scratch::Scratch() : path_(fs::temp_directory_path() / "headwater-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Scratch::replace(const Files& files) const {
  for (const auto& entry : fs::directory_iterator(path_)) fs::remove(entry);
  write(path_, files);
}

void Scratch::write(const std::string& directory, const Files& files) {
  for (const auto& [name, content] : files) std::ofstream(fs::path(directory) / name) << content;
}

Scratch::Files Scratch::files_in(const std::string& directory, std::string_view suffix) {
  Files files;
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (!entry.path().native().ends_with(suffix)) continue;
    std::string& content = files[entry.path().filename()];
    content.resize(entry.file_size());
    std::ifstream(entry.path()).read(content.data(), static_cast<std::streamsize>(content.size()));
  }
  return files;
}

}  // namespace headwater::test
