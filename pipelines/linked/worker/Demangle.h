#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_DEMANGLE_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_DEMANGLE_H

#include "proto/report.pb.h"

namespace passblame {

/// Fills in the readable names of the functions in \p Findings. A name can make
/// the demangler overflow its stack, or grow without bound, so it runs in a
/// child process. Such a name stays as it is.
void demangleNames(google::protobuf::RepeatedPtrField<v1::Finding> &Findings);

} // namespace passblame

#endif
