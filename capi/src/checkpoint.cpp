#include "capi/src/checkpoint.hpp"

void headwater_checkpoint_free(headwater_checkpoint* checkpoint) {
  delete static_cast<hw::capi::Checkpoint*>(checkpoint);
}
