// One run of the compiler on a job's module.

#ifndef PASSBLAME_PIPELINES_STOCK_COMPILATION_H
#define PASSBLAME_PIPELINES_STOCK_COMPILATION_H

#include "pipelines/stock/Twins.h"
#include "pipelines/stock/log/Log.h"

namespace passblame {

/// How to watch a run. None of this changes which passes run, or their numbers.
struct Watch {
  /// The code generator's trace costs about as much as the code generator.
  enum class Trace { Nothing, Optimizer, Everything };

  Trace Traces = Trace::Everything;
  bool VerifiesEach = false, VerifiesMachineCode = false;
  bool WritesText = false;
  /// The -print options, and who gets their dumps.
  Words PrintOptions;
  std::function<void(const Log &, const Dump &)> OnDump;
  unsigned StopAfter = UINT32_MAX;

  Words CodegenOptions, Environment;

  /// A measurement is the exception: it may skip passes.
  const v1::Measuring *Measures = nullptr;
  std::function<void(std::string_view)> OnOtherLine;
};

/// Returns the option that limits dumps to \p Functions, if they can be named.
Words onlyFunctions(const std::set<std::string> &Functions);

class Compilation {
public:
  /// Returns once the compiler has ended.
  Compilation(Job &Work, Twins &Forms, const v1::RunSpec::Variant &Variant,
              const Watch &How);

  /// Whether it has written its output, or has been stopped as planned.
  bool succeeded() const;
  /// Whether its log has each execution up to its end.
  bool isTraced() const;
  /// For one that has not succeeded, and is traced.
  v1::RunResult explain() const;
  /// As Log::site, with the twin.
  v1::Finding site(unsigned Execution) const;

  /// The files that it has written, in the order of their names.
  std::vector<std::filesystem::path> outputs() const;
  /// The folder in which a measurement has the remarks.
  std::filesystem::path remarks() const;
  std::string readAsText(const std::filesystem::path &Output) const;

  Log Seen;
  ToolExit Exit;
  /// The kind of program that ran last.
  std::string Program;
  /// Why it could not be made as it was asked for.
  std::optional<v1::Reason> Refusal;
  /// The verifier has run after each of the optimiser's passes.
  bool HasVerifiedEach = true;

private:
  void runStep(const Step &Next, const std::string &TwinToMake);

  Job &Work;
  const v1::Twin Twin;
  const unsigned StripBefore;
  const Watch How;
  Scratch Folder{Work.scratch()};
  double CpuSeconds = 0;
};

} // namespace passblame

#endif
