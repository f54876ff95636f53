// Reads the text of -passes, and explains errors in it.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PIPELINETEXT_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PIPELINETEXT_H

#include "proto/report.pb.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace passblame {

/// Removes the spaces and line breaks around punctuation, which opt rejects.
std::string withoutSpacing(llvm::StringRef Pipeline);

/// One pass or adaptor in a pipeline.
struct PipelineElement {
  /// The name, followed by any parameters.
  llvm::StringRef Text;
  unsigned Depth;
  bool IsAdaptor;

  llvm::StringRef name() const { return Text.split('<').first; }
};

std::vector<PipelineElement> elements(llvm::StringRef Pipeline);

/// Many passes, and most plugin passes, do not print their parameters. This
/// copies them into \p Printed from the pipeline that the user typed.
std::vector<PipelineElement>
withParameters(std::vector<PipelineElement> Printed, llvm::StringRef Typed);

/// The passes that LLVM has for every target.
std::vector<std::string> knownPassNames();

/// The name in \p Known that \p Wrong may be a typo for. Empty if none is near.
std::string nearestName(llvm::StringRef Wrong,
                        const std::vector<std::string> &Known);

/// Finds the reason behind PassBuilder's complaint about a pipeline.
llvm::Error explainPipelineError(llvm::Error FromParser);

/// The optimiser's passes with their units, and then its analyses.
std::vector<v1::ListedPass> knownPasses();

} // namespace passblame

#endif
