#ifndef PASSBLAME_PIPELINES_STOCK_COMPILERS_OPTANDLLC_H
#define PASSBLAME_PIPELINES_STOCK_COMPILERS_OPTANDLLC_H

#include "pipelines/stock/compilers/Compiler.h"

namespace passblame {

/// The optimiser's pipeline that the \p Arguments of opt ask for, or nothing.
std::string pipelineOf(const Words &Arguments);

/// Those of the \p Arguments of opt or llc that choose the target.
Words targetOptions(const Words &Arguments);

} // namespace passblame

#endif
