# A program in another language, which speaks the line protocol.
type: process
command: [perl, middle.pl]
