#pragma once

#include <headwater.h>

#include <memory>
#include <vector>

#include "capi/src/rows.hpp"
#include "runtime/provenance/model/explanation_builder.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"

namespace hw::capi {

// One result and its ancestors, copied from their columns to the rows that C sees.
class Explanation : public headwater_explanation {
 public:
  // Of the result that the cursor is at.
  Explanation(const ExplanationCursor& why, StreamCatalog& catalog);
  // Of the first result.
  Explanation(const Explanations& explanations, StreamCatalog& catalog);
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;

  std::size_t bytes_held() const { return memory_.bytes_held(); }

 private:
  void copy(const ExplanationCursor& why, StreamCatalog& catalog);
  const headwater_stream* keep(const Stream& stream, StreamCatalog& catalog);

  // The rows (the result, the steps, the inputs), and then their parents, cells and text.
  Buffer<char> memory_;
  std::vector<std::shared_ptr<const SharedStream>> streams_;
};

}  // namespace hw::capi
