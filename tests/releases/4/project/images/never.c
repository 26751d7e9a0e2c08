#include <stdlib.h>
#include "sample.h"
void sample_never(ose_bundle b) { abort(); }
