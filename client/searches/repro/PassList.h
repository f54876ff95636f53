#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_PASSLIST_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_PASSLIST_H

#include "proto/report.pb.h"

#include <span>
#include <vector>

namespace passblame {

/// A pass of an opt pipeline, with the adaptors that it is nested in.
struct NestedPass {
  struct Adaptor {
    std::string Text;
    /// This tells `function(a),function(b)` from `function(a,b)`.
    int Identity;
    bool operator==(const Adaptor &) const = default;
  };

  /// The pass's name and parameters.
  std::string Text;
  /// The outermost adaptor comes first.
  std::vector<Adaptor> Path;

  std::string name() const { return Text.substr(0, Text.find('<')); }
};

/// \p Listed is the answer to Inquiry.list_passes.
std::vector<NestedPass> nestedPasses(const v1::Report &Listed);

/// Returns the pipeline text for any selection of passes, with their adaptors.
std::string pipelineOf(std::span<const NestedPass> Passes);

/// Keeps only the adaptors that each pass cannot do without.
std::vector<NestedPass> withMinimalAdaptors(std::vector<NestedPass> Passes);

} // namespace passblame

#endif
