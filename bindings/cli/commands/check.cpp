#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/query.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {

int check(const CheckArguments& arguments) {
  const Query query = read_query(arguments.query, arguments.dialect);
  const headwater::Pipeline pipeline = open_query(query);
  say_warnings(query, pipeline);
  Output output;
  append_printable(output.text(), pipeline.plan(), "\n");
  if (!output.text().ends_with('\n')) output.end_line();
  output.flush();
  return 0;
}

}  // namespace hw::cli
