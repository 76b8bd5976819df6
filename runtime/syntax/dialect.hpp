#pragma once

namespace hw::sql {

enum class Dialect { headwater, flink };

}  // namespace hw::sql
