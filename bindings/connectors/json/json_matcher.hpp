#pragma once

#include <span>
#include <string>
#include <vector>

#include "bindings/connectors/json/json_field.hpp"
#include "bindings/connectors/json/json_message.hpp"

namespace hw::connectors {

// Finds the values of a message whose paths match each field, exactly or loosely.
class JsonMatcher {
 public:
  using Element = JsonMessage::Element;

  // `fields` must outlive it.
  explicit JsonMatcher(std::span<const JsonField> fields)
      : fields_(fields), found_(fields.size()) {}

  void match(Element root) {
    for (Found& found : found_) found.count = 0;
    search(root);
  }

  std::span<const std::string> paths(std::size_t field) const {
    return {found_[field].paths.data(), found_[field].count};
  }
  Element value(std::size_t field, std::size_t index) const { return found_[field].values[index]; }

 private:
  // The vectors only grow, so that their strings keep their memory.
  struct Found {
    std::vector<std::string> paths;
    std::vector<Element> values;
    std::size_t count = 0;
  };

  // The parser's limit on depth bounds this recursion.
  void search(Element parent) {
    if (parent.is_object()) {
      const simdjson::dom::object object = parent.get_object().value_unsafe();
      for (const auto [key, value] : object) visit(key, value);
    } else {
      const simdjson::dom::array array = parent.get_array().value_unsafe();
      std::size_t index = 0;
      for (const Element value : array) visit(std::to_string(index++), value);
    }
  }

  // The usual case, which needs no path. A key that has its own column fills no other.
  bool take_plain_key(std::string_view key, Element value) {
    if (!path_.empty() || value.is_object() || value.is_array()) return false;
    bool taken = false;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      if (!fields_[field].is_exactly(key)) continue;
      add(field, key, value);
      taken = true;
    }
    return taken;
  }

  void visit(std::string_view key, Element value) {
    if (take_plain_key(key, value)) return;
    const std::size_t path_size = path_.size(), loose_size = loose_path_.size();
    path_ += key;
    append_loose_name(loose_path_, key);
    bool leads_on = false;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      const std::string& loose = fields_[field].loose();
      if (!loose.starts_with(loose_path_)) continue;
      if (loose.size() > loose_path_.size()) {
        leads_on = true;
      } else if (loose_path_.size() > loose_size || fields_[field].is_exactly(path_)) {
        add(field, path_, value);
      }
    }
    if (leads_on && (value.is_object() || value.is_array())) {
      path_ += '.';
      search(value);
    }
    path_.resize(path_size);
    loose_path_.resize(loose_size);
  }

  void add(std::size_t field, std::string_view path, Element value) {
    Found& found = found_[field];
    if (found.count == found.paths.size()) {
      found.paths.emplace_back();
      found.values.emplace_back();
    }
    if (found.paths[found.count] != path) found.paths[found.count] = path;
    found.values[found.count++] = value;
  }

  std::span<const JsonField> fields_;
  std::vector<Found> found_;
  std::string path_;
  std::string loose_path_;
};

}  // namespace hw::connectors
