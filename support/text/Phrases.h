// The phrases for jobs and findings that both the terminal and the pages use.

#ifndef PASSBLAME_SUPPORT_TEXT_PHRASES_H
#define PASSBLAME_SUPPORT_TEXT_PHRASES_H

#include "proto/sweep.pb.h"
#include "support/Findings.h"
#include "support/text/Dates.h"
#include "support/text/Strings.h"

namespace passblame {

/// Such as "scale(float)".
const std::string &functionName(const v1::Finding &Finding);

/// Such as "breaks the verifier".
const char *describeFault(const v1::Finding &Finding);

/// Such as "instcombine breaks the verifier in scale(float)".
std::string headline(const v1::Finding &Finding);

/// \p Name is one of the finding's functions.
const std::string &demangled(const v1::Finding &Finding,
                             const std::string &Name);
/// Such as "clang -mllvm -opt-bisect-limit=57". Empty if it has no number.
std::string bisectOption(const v1::Finding &Finding);
/// Such as "pass 60 of the run, opt -opt-bisect-limit=56".
std::string describePosition(const v1::Finding &Finding);
/// Such as "in both twins".
std::string twinName(const v1::Finding &Finding, const v1::Report &Report);
/// Such as "LLVM 22.1.8, default<O2>, x86_64-pc-linux-gnu".
std::string describeSetup(const v1::Report &Report);
/// Such as "verify over 3 pass executions".
std::string coverage(const v1::Report &Report);

/// Returns the stock command that \p Request stands for.
std::string commandLine(const v1::Request &Request, bool WithInput = true);

inline constexpr int OldestLlvm = 19;
/// Says what to do about a missing worker of this name or version.
std::string howToGetWorker(const std::string &Name);

/// Such as "run 1 (plain), pass 60: InstCombinePass on scale".
std::string describeProgress(const v1::Job &Job);

/// Returns the job's verdict once it is done, and else its state.
std::string outcome(const v1::Job &Job);

} // namespace passblame

#endif
