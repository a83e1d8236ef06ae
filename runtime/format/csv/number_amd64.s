//go:build !purego

#include "textflag.h"

// lanes lists, for each mask of four bits, the bits that are set, one to a byte.
DATA lanes<>+0(SB)/8, $0x0000000000000000
DATA lanes<>+8(SB)/8, $0x0000010000000001
DATA lanes<>+16(SB)/8, $0x0000020000000002
DATA lanes<>+24(SB)/8, $0x0002010000000201
DATA lanes<>+32(SB)/8, $0x0000030000000003
DATA lanes<>+40(SB)/8, $0x0003010000000301
DATA lanes<>+48(SB)/8, $0x0003020000000302
DATA lanes<>+56(SB)/8, $0x0302010000030201
GLOBL lanes<>(SB), RODATA|NOPTR, $64

DATA quote<>+0(SB)/1, $0x22
GLOBL quote<>(SB), RODATA|NOPTR, $1

#define SPLAT(word, x, y) \
	MOVQ         word, AX; \
	VMOVQ        AX, x;    \
	VPBROADCASTQ x, y

// CELL loads, into every lane, the separators around a row's cell and its last eight bytes.
#define CELL(offset, bounds, word) \
	MOVL         offset(R8)(CX*4), AX; \
	VPBROADCASTQ (DI)(AX*4), bounds;   \
	MOVL         4(DI)(AX*4), AX;      \
	VPBROADCASTQ -8(SI)(AX*1), word

// LANE does the same for one lane of Y0 and Y1.
#define LANE(offset, mask) \
	CELL(offset, Y2, Y3);      \
	VPBLENDD mask, Y2, Y0, Y0; \
	VPBLENDD mask, Y3, Y1, Y1

// func numbersAVX2(text, seps unsafe.Pointer, rows []int32, mark byte, quoted bool, unsure int, coefs, scales *[256]int64, odd *[256]uint8) int
//
// Each 64-bit lane reads one row's cell.
TEXT ·numbersAVX2(SB), NOSPLIT, $0-88
	MOVQ         text+0(FP), SI
	MOVQ         seps+8(FP), DI
	MOVQ         rows_base+16(FP), R8
	MOVQ         rows_len+24(FP), R9
	MOVBLZX      mark+40(FP), BX
	MOVQ         coefs+56(FP), R10
	MOVQ         scales+64(FP), R11
	MOVQ         odd+72(FP), R12
	LEAQ         lanes<>(SB), R13
	VPXOR        Y6, Y6, Y6
	VPCMPEQB     Y7, Y7, Y7
	MOVBLZX      quoted+41(FP), R15
	SUBQ         R15, SI                 // leave out the closing quote
	LEAQ         72(R15*8), DX
	SPLAT(DX, X8, Y8)
	SPLAT($0x2D2D2D2D2D2D2D2D, X9, Y9)   // minus signs
	SPLAT($0x3030303030303030, X10, Y10) // zeros
	SPLAT($0x0909090909090909, X11, Y11)
	SPLAT($0x010A010A010A010A, X12, Y12) // 10 and 1
	SPLAT($0x0001006400010064, X13, Y13) // 100 and 1
	SPLAT($10000, X14, Y14)
	VMOVD        BX, X15
	VPBROADCASTB X15, Y15
	XORL         CX, CX
	XORL         DX, DX                  // CX in each byte
	JMP          test

next:
	CELL(0, Y0, Y1)
	LANE(4, $0x0C)
	LANE(8, $0x30)
	LANE(12, $0xC0)

	// Y0 selects the cell's bytes, or none if it is too long.
	VPSLLQ  $32, Y0, Y2
	VPSUBD  Y2, Y0, Y0
	VPSRLQ  $32, Y0, Y0
	VPSLLQ  $3, Y0, Y0
	VPSUBQ  Y0, Y8, Y0
	VPSLLVQ Y0, Y7, Y0
	TESTL   R15, R15
	JNZ     unquote

sign:
	// Y5 is all ones if the first of them is a minus, which Y0 then leaves out.
	VPSLLQ   $8, Y0, Y2
	VPCMPEQB Y9, Y1, Y5
	VPAND    Y0, Y5, Y5
	VPANDN   Y5, Y2, Y5
	VPXOR    Y5, Y0, Y0
	VPCMPEQQ Y6, Y5, Y5
	VPXOR    Y7, Y5, Y5

	// Y4 holds the values of the digits. Y0 ends as all ones where the cell is not clean.
	VPXOR    Y10, Y1, Y4
	VPAND    Y0, Y4, Y4
	TESTL    BX, BX
	JNZ      mark
	VPCMPEQQ Y6, Y0, Y0

join:
	VPSUBUSB   Y11, Y4, Y1
	VPCMPEQQ   Y6, Y1, Y1
	VPANDN     Y1, Y0, Y0  // now all ones where it is clean
	VPMADDUBSW Y12, Y4, Y4
	VPMADDWD   Y13, Y4, Y4
	VPSRLQ     $32, Y4, Y1
	VPMULUDQ   Y14, Y4, Y4
	VPADDQ     Y1, Y4, Y4
	VPCMPEQQ   Y6, Y4, Y1
	VPAND      Y5, Y1, Y1
	VPANDN     Y0, Y1, Y0  // -0 is not
	VPXOR      Y5, Y4, Y4
	VPSUBQ     Y5, Y4, Y4
	VMOVDQU    Y4, (R10)(CX*8)

	VMOVMSKPD Y0, AX
	XORL      $15, AX
	POPCNTL   AX, R14
	MOVL      (R13)(AX*4), AX
	ADDL      DX, AX
	MOVL      AX, (R12)
	ADDQ      R14, R12
	ADDL      $0x04040404, DX
	ADDQ      $4, CX

test:
	CMPQ CX, R9
	JB   next
	VZEROUPPER
	SUBQ odd+72(FP), R12
	MOVQ R12, ret+80(FP)
	RET

unquote:
	// If a quote opens the cell and only digits follow, its last byte must be the closing one.
	VPBROADCASTB quote<>(SB), Y3
	VPCMPEQB     Y3, Y1, Y3
	VPSLLQ       $8, Y0, Y2
	VPXOR        Y2, Y0, Y0
	VPANDN       Y0, Y3, Y3
	VPCMPEQQ     Y6, Y3, Y3
	VPAND        Y3, Y2, Y0
	JMP          sign

mark:
	// Y1 gets the high bit in each byte up to the first mark, if there is one. Those bytes move
	// up over it. A second mark stays, and is not a digit.
	VPCMPEQB  Y15, Y1, Y1
	VPAND     Y0, Y1, Y1
	VPCMPEQQ  Y1, Y0, Y0     // there is no digit
	VPCMPEQQ  Y6, Y1, Y3
	VPADDQ    Y7, Y1, Y2
	VPXOR     Y2, Y1, Y1
	VPSLLQ    $7, Y1, Y1
	VPANDN    Y1, Y3, Y1
	VPSLLQ    $8, Y4, Y2
	VPBLENDVB Y1, Y2, Y4, Y4

	// The scale is the number of bytes after the mark.
	VPCMPGTB     Y7, Y1, Y1
	VPANDN       Y1, Y3, Y1
	VPABSB       Y1, Y1
	VPSADBW      Y6, Y1, Y1
	VMOVDQU      Y1, (R11)(CX*8)
	MOVQ         unsure+48(FP), AX
	VMOVQ        AX, X2
	VPBROADCASTQ X2, Y2
	VPCMPEQQ     Y2, Y1, Y1
	VPOR         Y1, Y0, Y0
	JMP          join
