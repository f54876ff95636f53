#ifndef PASSBLAME_SUPPORT_REPRO_REPROCASE_H
#define PASSBLAME_SUPPORT_REPRO_REPROCASE_H

#include "proto/job.pb.h"
#include "support/repro/StoredRequest.h"

#include <optional>
#include <vector>

namespace passblame {

/// A module and the passes to run on it, which may show a finding.
struct ReproCase {
  /// Says which passes run, and names the input.
  v1::Reproducer Spec;
  /// The content of the module.
  std::string Input;
  /// For a compiler that cannot verify after each pass: the -opt-bisect-limit
  /// with which no later pass hides the break.
  std::optional<unsigned> BisectLimit;

  /// Returns ".ll", ".bc" or ".mir", or for a source ".rs" or ".f90".
  std::string extension() const;
  std::string inputName() const { return "input" + extension(); }
  /// The name of the input's copy without debug info.
  std::string plainName() const;
  bool isMachineIR() const { return extension() == ".mir"; }
  void setInput(std::string Content, bool IsMachineIR = false);

  /// Returns the options that choose its passes.
  std::vector<std::string> passOptions() const;
};

/// Returns a request for llc that generates code as \p Whole does.
v1::Request codegenPart(const v1::Request &Whole);

/// What all the cases of a finding share.
struct ReproContext {
  explicit ReproContext(const v1::Sighting &Seen, Consent Named = {});

  const v1::Request &request() const { return Safe.Request; }

  /// Returns an option that makes the passes of \p Stored unsafe, if any does.
  std::optional<ToolOption> findUnsafe(const ReproCase &Stored) const;

  bool isVariance() const {
    return Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE;
  }
  bool isInOpt() const { return Finding.stage() == v1::TOOL_OPT; }
  /// Empty if the cases are for opt or llc.
  const std::string &compiler() const { return request().compiler(); }
  /// Whether a case's input is IR or machine IR, and not a source or a link.
  bool hasModule() const { return compiler().empty() || compiler() == "clang"; }

  Consent Allowed;
  SafeRequest Safe;
  v1::Finding Finding;
  v1::Report Report;
  /// The options for the tool of the finding's stage, except for those that
  /// choose passes or name outputs.
  std::vector<std::string> Flags;
  std::vector<v1::File> SideFiles;
  /// The passes of the request, without an input.
  v1::Reproducer Whole;
  /// Where the stock tools are.
  std::string Tools;
  /// The llvm-reduce programs to try, in order.
  std::vector<std::string> Reducers;
};

} // namespace passblame

#endif
