#pragma once

#include <map>
#include <string>

namespace headwater::test {

// A directory that lasts as long as this does.
class Scratch {
 public:
  using Files = std::map<std::string, std::string>;  // contents, by name

  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  // Those whose names end with `suffix`.
  Files files(std::string_view suffix = {}) const { return files_in(path_, suffix); }
  // Leaves these files and no others.
  void replace(const Files& files) const;

  static void write(const std::string& directory, const Files& files);
  static Files files_in(const std::string& directory, std::string_view suffix = {});

 private:
  std::string path_;
};

}  // namespace headwater::test
