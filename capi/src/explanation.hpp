#pragma once

#include <headwater.h>

#include <memory>
#include <string>
#include <vector>

#include "capi/src/rows.hpp"
#include "runtime/provenance/model/trace.hpp"

namespace hw::capi {

// A deep copy of a trace that has its input rows.
class Explanation : public headwater_explanation {
 public:
  Explanation(const Trace& trace, StreamCatalog& catalog);
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;

 private:
  void copy_values(const Trace& trace);
  const headwater_stream* keep(const Stream& stream, StreamCatalog& catalog);

  std::vector<headwater_row> rows_;  // the result, the steps, the inputs
  std::vector<const headwater_row*> parents_;
  std::vector<headwater_value> values_;
  std::string bytes_;
  std::vector<std::shared_ptr<const SharedStream>> streams_;
};

}  // namespace hw::capi
