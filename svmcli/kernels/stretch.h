/* One record's letters, and the weight of the l-mer that starts at each. */
#include <stdint.h>

typedef struct {
    int8_t *letters;
    uint8_t *weights;
    int64_t length;
} Stretch;
