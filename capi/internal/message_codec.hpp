#pragma once

#include <string_view>

#include "forward/wire/frame.hpp"
#include "runtime/exchange/message.hpp"

namespace hw {

Words encode_message(const engine::ExchangeMessage& message);
// Checks each column by itself. Whether they fit together is for the engine to say.
engine::ExchangeMessage decode_message(std::string_view bytes);

}  // namespace hw
