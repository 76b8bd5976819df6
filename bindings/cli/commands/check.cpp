#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/query.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/run/change.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

int check_change(const Query& query, const std::string& journal) {
  const std::optional<std::string> checkpoint = read_checkpoint(journal);
  if (!checkpoint) fail("{} has no checkpoint, so there is no run to change", journal);
  const headwater::Change change = open_change(journal, *checkpoint, query);
  Output output;
  append_printable(output.text(),
                   change.report().empty() ? "no operator has state\n" : change.report(), "\n");
  output.flush();
  if (change.refusal().empty()) return 0;
  fail("{}. The change then needs inputs that are files, which it reads again, or --start-empty",
       change.refusal());
}

}  // namespace

int check(const CheckArguments& arguments) {
  const Query query = read_query(arguments.query, arguments.dialect);
  const headwater::Pipeline pipeline = open_query(query);
  say_warnings(query, pipeline);
  if (!arguments.against.empty()) return check_change(query, arguments.against);
  Output output;
  append_printable(output.text(), pipeline.plan(), "\n");
  if (!output.text().ends_with('\n')) output.end_line();
  output.flush();
  return 0;
}

}  // namespace hw::cli
