//go:build !purego

#include "textflag.h"

// Both scanners turn each 64 bytes of text into masks of one bit a byte.
//
//	SI   text                R8   all ones if the chunk starts inside quotes
//	R10  the chunk's offset  R9   1 if a quote may open at the chunk's first byte
//	Y0, Y1  the chunk        Y8 to Y11  the delimiter, quote, LF and CR in every byte

#define SPLAT(c, x, y) \
	MOVL         c, AX; \
	VMOVD        AX, x; \
	VPBROADCASTB x, y

#define SETUP \
	SPLAT(BX, X8, Y8);      \
	SPLAT($0x22, X9, Y9);   \
	SPLAT($0x0A, X10, Y10); \
	SPLAT($0x0D, X11, Y11); \
	VPCMPEQB X12, X12, X12; \
	XORL     R8, R8;        \
	MOVL     $1, R9;        \
	XORL     R10, R10

// MASK gathers the high bits of Y2 and Y3. It overwrites AX.
#define MASK(out) \
	VPMOVMSKB Y2, out; \
	VPMOVMSKB Y3, AX;  \
	SHLQ      $32, AX; \
	ORQ       AX, out

#define EQUAL(y, out) \
	VPCMPEQB y, Y0, Y2; \
	VPCMPEQB y, Y1, Y3; \
	MASK(out)

// QUOTES takes the quotes in CX and the separators in BX, and leaves in BX those outside quotes.
// Multiplying without carry by all ones gives the parity of the quotes up to each byte. A quote may
// open after a separator, or after a closing quote, which the two then escape. It overwrites AX,
// CX and DX.
#define QUOTES(stray) \
	VMOVQ      CX, X2;          \
	VPCLMULQDQ $0, X12, X2, X2; \
	VMOVQ      X2, DX;          \
	XORQ       R8, DX;          \
	MOVQ       DX, R8;          \
	SARQ       $63, R8;         \
	ANDNQ      BX, DX, BX;      \
	ANDNQ      CX, DX, AX;      \
	ANDQ       DX, CX;          \
	ORQ        BX, AX;          \
	LEAQ       (R9)(AX*2), DX;  \
	SHRQ       $63, AX;         \
	MOVQ       AX, R9;          \
	ANDNQ      CX, DX, CX;      \
	JNZ        stray

// EMIT writes the position of the lowest bit of BX, or rubbish if there is none, and clears it.
#define EMIT(offset) \
	TZCNTQ BX, AX;  \
	BLSRQ  BX, BX;  \
	ADDL   R10, AX; \
	MOVL   AX, offset(DI)

// func indexAVX2(text []byte, delimiter byte, positions []int32) (separators, breaks, high int)
//
//	Y6  the least of the bytes, taken as signed, which is above 0 if they are ASCII and not NUL
TEXT ·indexAVX2(SB), NOSPLIT, $0-80
	MOVQ    text_base+0(FP), SI
	MOVQ    text_len+8(FP), R11
	MOVBLZX delimiter+24(FP), BX
	MOVQ    positions_base+32(FP), DI
	SETUP
	XORL    R12, R12
	VMOVDQA Y9, Y6
	JMP     test

next:
	VMOVDQU  (SI)(R10*1), Y0
	VMOVDQU  32(SI)(R10*1), Y1
	VPMINSB  Y0, Y6, Y6
	VPMINSB  Y1, Y6, Y6
	VPCMPEQB Y10, Y0, Y2
	VPCMPEQB Y10, Y1, Y3
	VPCMPEQB Y11, Y0, Y4
	VPCMPEQB Y11, Y1, Y5
	VPOR     Y4, Y2, Y2
	VPOR     Y5, Y3, Y3
	MASK(DX)
	EQUAL(Y8, BX)
	EQUAL(Y9, CX)
	ORQ      DX, BX
	POPCNTQ  DX, DX
	ADDQ     DX, R12
	QUOTES(stray)
	POPCNTQ  BX, CX
	LEAQ     (DI)(CX*4), DX

	// Writing too many positions costs less than mispredicting how many there are.
emit:
	EMIT(0)
	EMIT(4)
	EMIT(8)
	EMIT(12)
	EMIT(16)
	EMIT(20)
	EMIT(24)
	EMIT(28)
	ADDQ  $32, DI
	TESTQ BX, BX
	JNZ   emit
	MOVQ  DX, DI
	ADDQ  $64, R10

test:
	CMPQ R10, R11
	JB   next
	SUBQ positions_base+32(FP), DI
	SHRQ $2, DI

done:
	VPXOR     Y7, Y7, Y7
	VPCMPGTB  Y7, Y6, Y6
	VPMOVMSKB Y6, AX
	NOTL      AX
	VZEROUPPER
	MOVQ      DI, separators+56(FP)
	MOVQ      R12, breaks+64(FP)
	MOVQ      AX, high+72(FP)
	RET

stray:
	MOVQ $-1, DI
	JMP  done

// func cutAVX2(text string, delimiter byte) (scanned, end, lines int)
//
//	R12  line endings so far     R13  1 if the last chunk ended in CR
//	R14  the last mask with a break, and R15 its chunk's offset
TEXT ·cutAVX2(SB), NOSPLIT, $0-48
	MOVQ    text_base+0(FP), SI
	MOVBLZX delimiter+16(FP), BX
	SETUP
	XORL    R12, R12
	XORL    R13, R13
	XORL    R14, R14
	XORL    R15, R15
	JMP     test

next:
	VMOVDQU (SI)(R10*1), Y0
	VMOVDQU 32(SI)(R10*1), Y1
	EQUAL(Y10, DI)
	EQUAL(Y11, R11)
	EQUAL(Y8, BX)
	EQUAL(Y9, CX)
	ORQ     R11, DI
	ORQ     DI, BX
	QUOTES(done)
	ANDNQ   DI, BX, AX
	JNZ     done
	TESTQ   DI, DI
	CMOVQNE DI, R14
	CMOVQNE R10, R15

	// Every CR ends a line, and so does an LF that follows none.
	LEAQ    (R13)(R11*2), AX
	ANDNQ   DI, AX, AX
	ORQ     R11, AX
	POPCNTQ AX, AX
	ADDQ    AX, R12
	SHRQ    $63, R11
	MOVQ    R11, R13
	ADDQ    $64, R10

test:
	CMPQ R10, text_len+8(FP)
	JB   next

done:
	VZEROUPPER
	BSRQ R14, AX
	JZ   results
	LEAQ 1(R15)(AX*1), R15

results:
	MOVQ R10, scanned+24(FP)
	MOVQ R15, end+32(FP)
	MOVQ R12, lines+40(FP)
	RET
