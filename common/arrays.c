#include "common/arrays.h"

size_t fair_type_bytes(fair_type type) {
    static const size_t bytes[] = {
        [FAIR_F32] = 4, [FAIR_F64] = 8, [FAIR_I8] = 1,  [FAIR_U8] = 1,  [FAIR_I16] = 2,
        [FAIR_U16] = 2, [FAIR_I32] = 4, [FAIR_U32] = 4, [FAIR_I64] = 8, [FAIR_U64] = 8,
    };
    return bytes[type];
}

const char *fair_layout_name(fair_layout layout) {
    static const char *const names[] = {[FAIR_ROW_MAJOR] = "row-major",
                                        [FAIR_COLUMN_MAJOR] = "column-major",
                                        [FAIR_PLANES] = "planes"};
    return names[layout];
}
