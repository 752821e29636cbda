<Files Format="1"><File FileName="a\b" MD5="00-11-22-33-44-55-66-77-88-99-AA-BB-CC-DD-EE-FF" Size="1"/></Files>
