from cghflow.v1 import files_pb2 as _files_pb2
from cghflow.v1 import parameters_pb2 as _parameters_pb2
from cghflow.v1 import sample_pb2 as _sample_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IngestRequest(_message.Message):
    __slots__ = ("parameters", "file")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ...) -> None: ...

class IngestResponse(_message.Message):
    __slots__ = ("index", "sample", "error")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    index: int
    sample: _sample_pb2.SampleData
    error: str
    def __init__(self, index: _Optional[int] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ..., error: _Optional[str] = ...) -> None: ...

class NormalizeRequest(_message.Message):
    __slots__ = ("parameters", "file", "sample")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    sample: _sample_pb2.SampleData
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class NormalizeResponse(_message.Message):
    __slots__ = ("sample",)
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    sample: _sample_pb2.SampleData
    def __init__(self, sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class CentralizeRequest(_message.Message):
    __slots__ = ("parameters", "file", "sample")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    sample: _sample_pb2.SampleData
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class CentralizeResponse(_message.Message):
    __slots__ = ("sample",)
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    sample: _sample_pb2.SampleData
    def __init__(self, sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class SegmentRequest(_message.Message):
    __slots__ = ("parameters", "file", "sample")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    sample: _sample_pb2.SampleData
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class SegmentResponse(_message.Message):
    __slots__ = ("sample",)
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    sample: _sample_pb2.SampleData
    def __init__(self, sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class AnnotateRequest(_message.Message):
    __slots__ = ("parameters", "file", "sample")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    sample: _sample_pb2.SampleData
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class AnnotateResponse(_message.Message):
    __slots__ = ("sample",)
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    sample: _sample_pb2.SampleData
    def __init__(self, sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class ReportRequest(_message.Message):
    __slots__ = ("parameters", "file", "sample")
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    parameters: _parameters_pb2.Parameters
    file: _files_pb2.FileChunk
    sample: _sample_pb2.SampleData
    def __init__(self, parameters: _Optional[_Union[_parameters_pb2.Parameters, _Mapping]] = ..., file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ..., sample: _Optional[_Union[_sample_pb2.SampleData, _Mapping]] = ...) -> None: ...

class ReportResponse(_message.Message):
    __slots__ = ("file",)
    FILE_FIELD_NUMBER: _ClassVar[int]
    file: _files_pb2.FileChunk
    def __init__(self, file: _Optional[_Union[_files_pb2.FileChunk, _Mapping]] = ...) -> None: ...
