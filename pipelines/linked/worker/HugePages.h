#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_HUGEPAGES_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_HUGEPAGES_H

namespace passblame {

/// Replaces LLVM's code with a copy in huge pages. A fork does not inherit the
/// page tables of a mapped file, so each run would fault the code in again,
/// which is a third of the cost of a small job. Huge pages are inherited. This
/// does nothing if the kernel has none, or forbids making memory executable.
void moveLlvmToHugePages();

} // namespace passblame

#endif
