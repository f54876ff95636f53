#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_HUGEPAGES_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_HUGEPAGES_H

namespace passblame {

/// A fork does not inherit the page tables of a mapped file, so each run faults
/// LLVM's code in anew, which is a third of the cost of a small job. This puts
/// a copy in huge pages in its place, and those are inherited. It does nothing
/// where the kernel has none to give, or lets no memory become executable.
void moveLlvmToHugePages();

} // namespace passblame

#endif
