package source

import (
	"errors"
	"net"
	"net/netip"

	gocidr "github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"
)

// cidrSubnetFunc extends a prefix by any number of bits, where that of go-cty-funcs stops at 32.
var cidrSubnetFunc = define(func(args []cty.Value) (cty.Value, error) {
	_, network, err := net.ParseCIDR(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	newBits, _ := args[1].AsBigFloat().Int64()
	number, _ := args[2].AsBigFloat().Int(nil)
	if newBits < 0 || newBits > net.IPv6len*8 || number.Sign() < 0 {
		return cty.NilVal, errors.New("the prefix has no room for that number")
	}
	subnet, err := gocidr.SubnetBig(network, int(newBits), number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}, cty.String, cty.Number, cty.Number)

// cidrContainsFunc is OpenTofu's. It takes an address or a prefix.
var cidrContainsFunc = define(func(args []cty.Value) (cty.Value, error) {
	outer, err := netip.ParsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	if address, err := netip.ParseAddr(args[1].AsString()); err == nil {
		return cty.BoolVal(outer.Contains(address)), nil
	}
	inner, err := netip.ParsePrefix(args[1].AsString())
	return cty.BoolVal(inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())), err
}, cty.String, cty.String)
