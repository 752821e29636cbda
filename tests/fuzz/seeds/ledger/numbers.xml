<versionnum><file filename="./a" num="2" md5="unknown"/><File FileName="b" Num="1"/></versionnum>
