// Pipelines as people write them.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PIPELINETEXT_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PIPELINETEXT_H

#include "proto/report.pb.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace passblame {

/// Removes the spaces and line breaks around punctuation, which opt rejects.
std::string withoutSpacing(llvm::StringRef Pipeline);

/// One pass or adaptor in a pipeline.
struct PipelineElement {
  /// With its parameters.
  llvm::StringRef Text;
  unsigned Depth;
  bool IsAdaptor;

  llvm::StringRef name() const { return Text.split('<').first; }
};

std::vector<PipelineElement> elements(llvm::StringRef Pipeline);

/// Many passes, and most of plugins, print no parameters. This takes theirs
/// from the pipeline as it was \p Typed.
std::vector<PipelineElement>
withParameters(std::vector<PipelineElement> Printed, llvm::StringRef Typed);

/// The passes that LLVM has for every target.
std::vector<std::string> knownPassNames();

/// "; did you mean 'NAME'?" for the nearest of \p Known, if one is near.
std::string suggestion(llvm::StringRef Wrong,
                       const std::vector<std::string> &Known);

/// Rewords PassBuilder's complaint about a pipeline.
std::string explainPipelineError(llvm::StringRef ParserError);

/// The optimiser's passes with their units, and then its analyses.
std::vector<v1::ListedPass> knownPasses();

} // namespace passblame

#endif
