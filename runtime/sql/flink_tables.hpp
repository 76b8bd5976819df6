#pragma once

#include "runtime/sql/binder.hpp"

// What the CREATE TABLE of Flink's dialect means here.
namespace hw::sql {

// Headwater's options for what its WATERMARK and its own options say. `binder` knows its columns.
tree::Options options_of_flink_table(const Binder& binder, const tree::CreateTable& table);
void set_primary_key(const tree::CreateTable& table, Relation& relation);

// The table with what it takes from the one that its LIKE names.
tree::CreateTable merged_with(const tree::CreateTable& table, const tree::CreateTable& model);

// Says which flag stands for the table's connector, if it has one.
void note_connector(Warnings& warnings, const tree::CreateTable& table, bool is_output);

}  // namespace hw::sql
