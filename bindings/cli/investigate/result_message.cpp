#include "bindings/cli/investigate/result_message.hpp"

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/json/json_decoder.hpp"

namespace hw::cli {

Inquiry with_plain_ids(Inquiry inquiry) {
  for (std::string& id : inquiry.ids) {
    std::optional<std::string> own_id;
    std::string run;
    const auto take = [&](std::string_view path, std::optional<std::string_view> text) {
      if (path == "id") own_id = text;
      if (path == "run") run = text.value_or("");
    };
    // A view's name may begin with a brace, but no id ends with one.
    if (id.find('}', id.find_last_not_of(" \r\n")) == std::string::npos) continue;
    if (!JsonExplorer().explore(id, take) || !own_id) {
      refuse("a result's message must be a JSON object with an id");
    }
    if (!run.empty() && !run.starts_with(inquiry.run)) {
      refuse("the message of {} is from run {}, and not {}", *own_id, run, inquiry.run);
    }
    if (!run.empty()) inquiry.run = run;
    id = *own_id;
  }
  return inquiry;
}

}  // namespace hw::cli
