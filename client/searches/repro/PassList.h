#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_PASSLIST_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_PASSLIST_H

#include "proto/report.pb.h"

#include <span>
#include <vector>

namespace passblame {

/// A pass of an opt pipeline, which knows its way back into one.
struct NestedPass {
  struct Adaptor {
    std::string Text;
    /// Two adaptors in a row differ from one that has both their passes.
    int Identity;
    bool operator==(const Adaptor &) const = default;
  };

  /// With its parameters.
  std::string Text;
  /// The outermost first.
  std::vector<Adaptor> Path;

  std::string name() const { return Text.substr(0, Text.find('<')); }
};

/// From the answer to Inquiry.list_passes.
std::vector<NestedPass> nestedPasses(const v1::Report &Listed);

/// Any choice of passes, in their adaptors.
std::string pipelineOf(std::span<const NestedPass> Passes);

/// With only the adaptors that each pass cannot do without.
std::vector<NestedPass> plainlyNested(std::vector<NestedPass> Passes);

} // namespace passblame

#endif
