// Says what it means that a run has ended early.

#ifndef PASSBLAME_PIPELINES_STOCK_LOG_ENDING_H
#define PASSBLAME_PIPELINES_STOCK_LOG_ENDING_H

#include "pipelines/stock/log/Log.h"

namespace passblame {

/// Returns a failure, or else the reason why no pass is to blame. \p Traced has
/// every execution up to the end. \p Program is the one that ended.
v1::RunResult explainEnding(const Log &Traced, const ToolExit &Exit,
                            const v1::Request &Request,
                            const std::string &Program);

/// Returns the verifier's complaint among \p Lines, as a report has it.
std::string verifierMessage(const std::vector<std::string> &Lines);

} // namespace passblame

#endif
